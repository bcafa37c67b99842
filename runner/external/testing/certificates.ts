import { join } from 'node:path';
import { execaSync } from 'execa';

/** Makes an authority in `folder`. `issue` answers the paths of a certificate for these names, and of its key. */
export function authority(folder, name) {
  function make(subject, ...more) {
    const [cert, key] = ['crt', 'key'].map((ending) => join(folder, [subject, ending].join('.')));
    const fresh = ['-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '2'];
    execaSync('openssl', ['req', ...fresh, '-subj', `/CN=${subject}`, '-keyout', key, '-out', cert, ...more]);
    return { cert, key };
  }
  const own = make(name);
  const signed = ['-CA', own.cert, '-CAkey', own.key, '-addext', 'basicConstraints=CA:FALSE'];
  return { ca: own.cert, issue: (subject, names) => make(subject, ...signed, '-addext', `subjectAltName=${names}`) };
}
