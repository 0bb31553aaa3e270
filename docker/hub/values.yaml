# Values for JupyterHub's Helm chart, version 4. They have not been run on a cluster.
# Replace each value in capitals; docs/reference/hub.md has the commands.

singleuser:
  image:
    name: YOUR-REGISTRY/prefbook
    tag: YOUR-TAG
  cmd: [prefbook, lab]
  memory:
    guarantee: 512M
    limit: 2G
  cpu:
    guarantee: 0.25
    limit: 2
  storage:
    capacity: 2Gi

hub:
  config:
    JupyterHub:
      authenticator_class: github
    GitHubOAuthenticator:
      client_id: YOUR-CLIENT-ID
      client_secret: YOUR-CLIENT-SECRET
      oauth_callback_url: https://YOUR-HOST/hub/oauth_callback
      allowed_organizations: [YOUR-ORGANIZATION]
      scope: ["read:org"]

proxy:
  https:
    enabled: true
    hosts: [YOUR-HOST]
    letsencrypt:
      contactEmail: YOUR-EMAIL

cull:
  timeout: 7200
