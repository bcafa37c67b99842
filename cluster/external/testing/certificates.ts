import { join } from 'node:path';
import { execaSync } from 'execa';

/** Makes an authority in `folder`. `issue` returns the paths of a certificate for these names, and of its key. */
export function authority(folder, name) {
  function make(target, ...more) {
    const [cert, key] = ['crt', 'key'].map((ending) => join(folder, [target, ending].join('.')));
    const fresh = ['-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '2'];
    execaSync('openssl', ['req', ...fresh, '-subj', `/CN=${target}`, '-keyout', key, '-out', cert, ...more]);
    return { cert, key };
  }
  const own = make(name);
  const signed = ['-CA', own.cert, '-CAkey', own.key, '-addext', 'basicConstraints=CA:FALSE'];
  return { ca: own.cert, issue: (target, names) => make(target, ...signed, '-addext', `subjectAltName=${names}`) };
}
