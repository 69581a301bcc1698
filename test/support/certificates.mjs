import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A private authority, whose file is `authority`, and a server's certificate that it signed. */
export function issueCertificate(folder, names) {
  const extensions = `[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:true
[server]
subjectAltName = ${names.map((name) => `${/^\d/.test(name) ? 'IP' : 'DNS'}:${name}`).join(', ')}
`;
  writeFileSync(join(folder, 'openssl.cnf'), extensions);
  const commands = [
    'ecparam -genkey -name prime256v1 -noout -out authority.key',
    'ecparam -genkey -name prime256v1 -noout -out server.key',
    'req -x509 -sha256 -config openssl.cnf -extensions authority -subj /CN=authority -key authority.key -out authority.pem',
    'req -new -config openssl.cnf -subj /CN=server -key server.key -out server.csr',
    'x509 -req -sha256 -in server.csr -CA authority.pem -CAkey authority.key -set_serial 1 -extfile openssl.cnf -extensions server -out server.crt',
  ];
  for (const command of commands) {
    execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'pipe' });
  }
  const [key, cert] = ['server.key', 'server.crt'].map((name) => readFileSync(join(folder, name)));
  return { authority: join(folder, 'authority.pem'), key, cert };
}
