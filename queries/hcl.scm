; extensions: .tf .tofu .hcl .nomad
; comment: # {}

; `resource "aws_s3_bucket" "logs"` is `aws_s3_bucket.logs`, as Terraform writes it.
(config_file (body (block (string_lit) @owner . (string_lit) @name . (block_start)) @definition.resource))
(config_file (body (block (identifier) @owner . (string_lit) @name . (block_start)) @definition.block))
(config_file (body (block . (identifier) @name . (block_start)) @definition.block))
(config_file (body (attribute (identifier) @name) @definition.key))
((block . (identifier) @_locals (body (attribute (identifier) @name) @definition.constant)) (#eq? @_locals "locals"))

; These blocks are a module's interface.
((block . (identifier) @_declares (body) @members) (#any-of? @_declares "variable" "output" "locals" "terraform"))
((block . (identifier) @_module (body (attribute . (identifier) @name) @definition.source))
  (#eq? @_module "module")
  (#eq? @name "source"))
((block . (identifier) @_pins (body) @members) (#eq? @_pins "required_providers"))
((attribute . (identifier) @_type (expression) @keep) (#eq? @_type "type"))
(block (body) @body)
[(tuple) (object)] @literal
(heredoc_template) @text
(comment) @comment

(get_attr (identifier) @reference.call)
