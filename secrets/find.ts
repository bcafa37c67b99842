// Recognises a secret by the name that it is given, or by its place in a URL or a command.

/** A secret within a text. `name` is what it was given as, if anything says. */
export interface Found {
  start: number;
  end: number;
  name?: string;
}

/** Stands for a secret in what is saved. Its group is the environment variable. */
export const placeholder = /\$\{(FENCEPOST_\w+)\}/g;

/** `dbPassword` and `--db.password` are both `DB_PASSWORD`. */
export const inCapitals = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toUpperCase()
    .match(/[A-Z\d]+/g)
    ?.join('_') ?? '';

const passwordName =
  /PASS(W(OR)?D|PHRASE|CODE)|SECRET|CRED(ENTIAL|S$)|(^|_|REQUIRE|STORE|KEY|DB|PG|SSH|SQL|REDIS|ADMIN|ROOT|USER)(PASS|PWD?)\d*(_|$)/;
const tokenName =
  /((?<!FENCING_)TOKEN|AUTH|AUTHORIZATION|BEARER|COOKIE|JWT|(^|_)(SIG|SIGNATURE)|(API|ACCESS|ACCOUNT|APP|AUTH|CLIENT|ENCRYPT(ION)?|LICENSE|MASTER|PRIVATE|SHARED|SIGNING|SSL|TLS)_?KEY(_DATA)?|(ZK|ZOOKEEPER|AUTH)_DIGEST)_?\d*$/;
/** Such as `password-file`, which is about a password and is none. */
const aboutOne = /(FILE|PATH|DIR|_(ENV|VAR|NAME|ID|MS|TTL|LENGTH|MODE|TYPE|ENCRYPTION|PROVIDER|STDIN))$|^NO_|EMPTY_/;
const aSwitch = /^(on|off|true|false|yes|no|none|null|auto)?$/i;
/** As in `HOST_PWD` or `GOOGLE_APPLICATION_CREDENTIALS`. A key in Base64 hardly ever starts with a word between slashes. */
const aPath = /^\/([a-z]{3,}|Users)\/[\w./@-]+$/;
/** A count, the path of a file, or a way to log in. */
const noToken =
  /^(\d{1,5}|\.{0,2}\/[a-z\d./_-]+|[\w./-]+\.(pem|key)|trust|md5|scram[\w-]*|basic|plain|digest|sasl|simple|password|token|disabled|enabled|required)$/;

/** Whether `name=value` gives a secret. `password=1` does, and `keys=3`, `tokens=off` and `token=7` do not. */
export function isSecret(name: string, value?: string): boolean {
  const words = inCapitals(name);
  if (aboutOne.test(words) || name === 'PWD') return false;
  if (value !== undefined && aSwitch.test(value)) return false;
  if (/(PWD|CREDENTIALS)$/.test(words) && aPath.test(value ?? '')) return false;
  return passwordName.test(words) || (tokenName.test(words) && !noToken.test(value ?? ''));
}

/** Whether a secret cannot be taken for a word or a number that any run may have, as `redis` or `1` can. */
export const isDistinct = (secret: string): boolean => secret.length >= 6 && !/^([a-z-]{0,16}|[\d.:]*)$/.test(secret);

/** In quotes or braces, or up to a space, the end of the quotes around it or the next pair of a connection string. */
const word = String.raw`'(?<single>(?:'\\''|[^'])*)'|(?<quote>\\?")(?<double>(?:\\.|[^\\])*?)\k<quote>|(?<bare>\{[^}]{1,200}\}(?=;|$)|(?:\\.|(?![;&,](?:[\w .-]{1,40}=|\s|&|$)|["']{1,4}(?:[\s;)]|$))\S)+)`;
const name = String.raw`(?<name>[a-z_][\w.-]{0,80})`;

/** What comes before the password of a URL. A port and a path are none. */
export const beforeUrlPassword = String.raw`:\/\/[^\s:/]{0,200}:(?!\d{2,5}[/,?](?:@|[^\s@]{0,500}[=/]))`;
/** People paste passwords with `/`, `#` or `@` unescaped, so one goes on to the last `@`. */
export const urlPassword = String.raw`(?:(?!:\/\/)\S){1,2000}(?=@)`;

/** What leads up to a secret, and its own shape if that is not a word. A `name` in the first must be a secret's. */
const forms = [
  // password=X, in a command, a query or a connection string, where it may have spaces
  [String.raw`(?<![\w.])${name}(?:=| += *)`],
  [`; ?${name}=`, String.raw`(?<bare>[^;'"\n ]{0,200} [^;'"=\n]{0,200})(?:;|$)`],
  // --password=X,Y=Z, since a flag's value is no connection string
  [String.raw`(?<!\S)--?${name}[= ]`, String.raw`(?<bare>[^\s'"$\`;&|(){}-][^\s'";&|]*,[^\s'";&|]*)`],
  // '--password=X Y'
  [`(?<!\\S)'--?${name}=`, String.raw`(?<single>(?:'\\''|[^'])*)'`],
  // ${PASSWORD:-X}
  [String.raw`\$\{${name}(?:=|:[-=])`, String.raw`(?<bare>[^}]{1,200})\}`],
  // --password X
  [String.raw`(?<!\S)["']?--?${name}["']?(?:[ \t]|\\\n)+(?!\s|--|-\w?(?!\S)|[<>|&;])`],
  // "password": "X", and a header
  [String.raw`(?:^[ \t]{0,40}|(?<!\$)[{,] ?|["'])${name}\\?["']?: *(?:(?:Bearer|Basic|Token|ApiKey) )?`],
  // SQL, and the configuration and clients of well-known programs
  [String.raw`\bpassword +(?=')`],
  [String.raw`\b(?:requirepass|masterauth|auth-pass +\S+|(?:redis|valkey)-cli\b.{0,200}? -a|sshpass +-p) +`],
  [String.raw`\b(?:mysql|mariadb)\w* (?:.{0,200}? )?-p(?![\s\d])`],
  [String.raw`(?<!\S)(?:-u|--user)[ =]["']?[a-z][\w.-]*:`],
  [beforeUrlPassword, `(?<bare>${urlPassword})`],
  // A value that is one URL may have spaces in its password.
  [String.raw`(?<![^])[\w+:]{1,40}${beforeUrlPassword}`, String.raw`(?<bare>(?:(?!:\/\/).){1,200})@\S*$`],
  // To these a lone word before the host is a password or a token.
  [String.raw`\b(?:rediss?|https?|nats):\/\/`, String.raw`(?<bare>[^\s:/@]+)@(?![^\s/]{0,200}:[^\s/]{0,200}@)`],
  // A connection string without a scheme, and Oracle's
  [
    String.raw`(?<![^\s="'])(?!jdbc:|npm:|mailto:)[\w.-]{0,80}:(?!\/\/)`,
    String.raw`(?<bare>\S{1,200})@(?!sha256:)(?:tcp\(|unix\(|[\w.-]+:\d|[a-z][\w.-]*(?:[/\s"']|$))`,
  ],
  [String.raw`\bjdbc:oracle:\w+:\w+\/`, String.raw`(?<bare>\S{1,200})@`],
  ['(?=-----BEGIN [A-Z ]*(?<name>PRIVATE KEY))', '(?<bare>[^]{0,20000}?-----END [A-Z ]*-----)'],
].map(([lead, shape = word]) => ({ lead: new RegExp(lead, 'gim'), shape: new RegExp(shape, 'dimy') }));

/** In a command, `$PASSWORD` and `$(cat file)` only say where the secret is. */
const reference = /^\$\w+$|^(\$[({]|`)/;

function foundIn(text: string, { lead, shape }: (typeof forms)[number]): Found[] {
  const found: Found[] = [];
  const mayBeCommand = /\s/.test(text);
  let reached = 0;
  for (const { 0: before, index, groups } of text.matchAll(lead)) {
    const given = groups?.name;
    if (index < reached || !isSecret(given ?? 'password')) continue;
    shape.lastIndex = index + before.length;
    const { single, double, bare } = shape.exec(text)?.indices?.groups ?? {};
    const [start, end] = single ?? double ?? bare ?? [0, 0];
    const secret = text.slice(start, end);
    const refers = !single && mayBeCommand && reference.test(secret);
    if (!refers && isSecret(given ?? 'password', secret)) found.push({ start, end, name: given });
    reached = Math.max(reached, end);
  }
  return found;
}

/** The secrets in a text, in their order. If one lies within another, only the outer counts. */
export function findSecrets(text: string): Found[] {
  let reached = 0;
  return forms
    .flatMap((form) => foundIn(text, form))
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => start >= reached && (reached = end));
}
