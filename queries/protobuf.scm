; extensions: .proto
; grammar: proto
; comment: // {}

(message (message_name) @name) @definition.message
(enum (enum_name) @name) @definition.enum
(service (service_name) @name) @definition.service
(rpc (rpc_name) @name) @definition.method
[(field (identifier) @name) (map_field (identifier) @name) (oneof_field (identifier) @name)] @definition.field

(block_lit) @literal
(comment) @comment
(import) @import

(message_or_enum_type (identifier) @reference.type .)
