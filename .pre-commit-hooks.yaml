- id: intutic-policy-test
  name: intutic-gate policy test
  description: Checks the policy files and SOPs, and runs the policy's tests
  language: golang
  entry: intutic-gate policy test --trusted
  files: (^|/)\.intutic/
  pass_filenames: false

# A changed file may be a chart's template or an overlay's patch, which cannot be checked by itself.
- id: intutic-images-check
  name: intutic-gate images check
  description: Checks that manifests name only pinned, approved images
  language: golang
  entry: intutic-gate images check
  files: \.(ya?ml|json)$
  pass_filenames: false
