package policy

import _ "embed"

// Starter is a new policy file. It changes nothing until a line is uncommented.
//
//go:embed starter.yaml
var Starter string

// Schema is the JSON Schema of a policy file, for editors. [Starter] expects it beside itself as SchemaName.
//
//go:embed policy.schema.json
var Schema string

// SchemaName is the name of the file that holds [Schema].
const SchemaName = "policy.schema.json"
