# Each option of 'quayside serve --help' is a key here.
data-dir: /var/lib/quayside

# To serve other machines, and them only over TLS:
# bind: 0.0.0.0
# tls-only: true
# tls-certificate: /etc/quayside/certificate.pem
# tls-key: /etc/quayside/key.pem
