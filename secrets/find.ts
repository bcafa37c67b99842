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

const passwordName = /PASSW(OR)?D|PASSPHRASE|SECRET|CREDENTIAL|(^|_|REQUIRE|STORE|KEY|DB|PG|SSH)(PASS|PWD?)\d*(_|$)/;
const tokenName =
  /((?<!FENCING_)TOKEN|AUTH|AUTHORIZATION|BEARER|COOKIE|JWT|(^|_)(SIG|SIGNATURE)|(API|ACCESS|ACCOUNT|APP|AUTH|CLIENT|ENCRYPT(ION)?|LICENSE|MASTER|PRIVATE|SHARED|SIGNING|SSL|TLS)_?KEY)_?\d*$/;
/** Such as `password-file`, which is about a password and is none. */
const aboutOne = /(FILE|PATH|DIR|_(ENV|VAR|NAME|ID|MS|TTL|LENGTH|MODE|TYPE|ENCRYPTION|PROVIDER|STDIN))$|^NO_/;
const aSwitch = /^(on|off|true|false|yes|no|none|null|auto)?$/i;
/** A count, the path of a file, or a way to log in. */
const noToken =
  /^(\d{1,5}|\.{0,2}\/[a-z\d./_-]+|[\w./-]+\.(pem|key)|trust|md5|scram[\w-]*|basic|plain|digest|sasl|simple|password|token|disabled|enabled|required)$/;

/** Whether `name=value` gives a secret. `password=1` does, and `keys=3`, `tokens=off` and `token=7` do not. */
export function isSecret(name: string, value: string): boolean {
  const words = inCapitals(name);
  if (aboutOne.test(words) || aSwitch.test(value) || name === 'PWD') return false;
  return passwordName.test(words) || (tokenName.test(words) && !noToken.test(value));
}

/** Whether a secret cannot be taken for a word or a number that any run may have, as `redis` or `1` can. */
export const isDistinct = (secret: string): boolean => secret.length >= 6 && !/^([a-z-]{0,16}|[\d.:]*)$/.test(secret);

/** In quotes, or up to a space, the end of the quotes around it or the next pair of a connection string. */
const value = String.raw`(?:'(?<single>(?:'\\''|[^'])*)'|(?<quote>\\?")(?<double>(?:\\.|[^\\])*?)\k<quote>|(?<bare>(?:\\.|(?![;&,](?:[\w .-]{1,40}=|\s|&|$)|["']+(?:[\s;)]|$))\S)+))`;
const name = String.raw`(?<name>[a-z_][\w.-]{0,80})`;

/** People paste passwords with `/`, `#` or `@` unescaped, so one goes on to the last `@`. A port and a path are none. */
export const inUrl = String.raw`(?<=:\/\/[^\s:/]{0,200}:)(?!\d{2,5}[/,?])(?:(?!:\/\/)\S){1,2000}(?=@)`;

const forms = [
  // password=X, in a command, a query or a connection string
  String.raw`(?<![\w.])${name}(?:=| += *)(?=${value})`,
  String.raw`(?<=;) *${name}=(?=(?<bare>[^;'"\n]* [^;'"=\n]*)(?:;|$))`,
  // ${PASSWORD:-X}
  String.raw`\$\{(?<name>\w{1,80}):?[-=](?<bare>[^}]{1,200})\}`,
  // --password X
  String.raw`(?<!\S)--?${name}(?:[ \t]|\\\n)+(?!--|-\w?(?!\S)|[<>|&;])(?=${value})`,
  // "password": "X", and a header
  String.raw`(?<=^[ \t]{0,40}|(?<!\$)[{,] ?|["'])${name}\\?["']?: *(?:(?:Bearer|Basic) )?(?=${value})`,
  // SQL, and Redis's configuration and client
  String.raw`\b(?<name>password) +(?=')${value}`,
  String.raw`\b(?:requirepass|masterauth|auth-pass +\S+|(?:redis|valkey)-cli\b.{0,200}? -a|sshpass +-p) +${value}`,
  String.raw`\b(?:mysql|mariadb)\w* (?:.{0,200}? )?-p${value}`,
  String.raw`(?<!\S)(?:-u|--user)[ =]["']?[a-z][\w.-]*:${value}`,
  String.raw`:(?<bare>${inUrl})`,
  // To these a lone word before the host is a password or a token.
  String.raw`\b(?:rediss?|https?|nats):\/\/(?<bare>[^\s:/@]+)@(?![^\s/]*:[^\s/]*@)`,
  // A connection string without a scheme, and Oracle's
  String.raw`(?<![^\s="'])(?!jdbc:)[\w.-]{0,80}:(?!\/\/)(?<bare>\S{1,200})@(?!sha256:)(?:tcp\(|unix\(|[\w.-]+:\d)`,
  String.raw`\bjdbc:oracle:\w+:\w+\/(?<bare>\S{1,200})@`,
  String.raw`(?<bare>-----BEGIN [A-Z ]*(?<name>PRIVATE KEY)-----[^]{0,20000}?-----END [A-Z ]*-----)`,
].map((form) => new RegExp(form, 'dgim'));

/** In a command, `$PASSWORD` and `$(cat file)` only say where the secret is. */
const reference = /^\$(\w+|\{\w+\})$|^(\$[({]|`)/;

function foundBy(match: RegExpExecArray): Found[] {
  const { name: given, single, double, bare } = match.groups!;
  const places = match.indices!.groups!;
  const secret = single ?? double ?? bare;
  const [start, end] = places.single ?? places.double ?? places.bare;
  const refers = single === undefined && /\s/.test(match.input) && reference.test(secret);
  return !refers && isSecret(given ?? 'password', secret) ? [{ start, end, name: given }] : [];
}

/** The secrets in a text, in their order. If one lies within another, only the outer counts. */
export function findSecrets(text: string): Found[] {
  const all = forms.flatMap((form) => [...text.matchAll(form)].flatMap(foundBy));
  let reached = 0;
  return all
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => start >= reached && (reached = end));
}
