// Self-signed certificates, made afresh so that no key is kept in the repository and no openssl is needed.
import { X509Certificate, generateKeyPairSync, sign } from 'node:crypto';

const hex = (digits) => Buffer.from(digits, 'hex');

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const ed25519 = sequence(der(0x06, hex('2b6570')));
const forLoopback = der(
  0xa3,
  sequence(sequence(der(0x06, hex('551d11')), der(0x04, sequence(der(0x87, [127, 0, 0, 1]))))),
);

/** For 127.0.0.1. `until` is as X.509 writes it. */
export function certificate(commonName, until = '491231000000Z') {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const name = sequence(der(0x31, sequence(der(0x06, hex('550403')), der(0x0c, commonName))));
  const validity = sequence(der(0x17, '200101000000Z'), der(0x17, until));
  const subjectKey = publicKey.export({ type: 'spki', format: 'der' });
  const body = sequence(
    der(0xa0, der(0x02, [2])),
    der(0x02, [1]),
    ed25519,
    name,
    validity,
    name,
    subjectKey,
    forLoopback,
  );
  const signed = sequence(body, ed25519, der(0x03, [0], sign(null, body, privateKey)));
  return { cert: new X509Certificate(signed).toString(), key: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
}
