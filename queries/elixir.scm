; extensions: .ex .exs
; shebangs: elixir
; comment: # {}
; self: __MODULE__

; Every definition is a call to a macro.
((call
  target: (identifier) @_def
  (arguments . [
    (identifier) @name
    (_ target: (_) @name)
    (_ left: [(identifier) @name (_ target: (_) @name)] operator: "when")])) @definition.function
  (#any-of? @_def "def" "defp" "defdelegate" "defguard" "defguardp" "defn" "defnp"))
((call
  target: (identifier) @_def
  (arguments . [
    (identifier) @name
    (_ target: (_) @name)
    (_ left: [(identifier) @name (_ target: (_) @name)] operator: "when")])) @definition.macro
  (#any-of? @_def "defmacro" "defmacrop"))
((call target: (identifier) @_def (arguments . (_ left: (_) operator: _ @name))) @definition.function
  (#any-of? @_def "def" "defp" "defmacro" "defmacrop")
  (#not-eq? @name "when"))
((call target: (identifier) @_def (arguments . (_) @name) (do_block)? @members) @definition.module
  (#any-of? @_def "defmodule" "defprotocol" "defimpl"))
((call target: (identifier) @_test (arguments . (string) @name) (do_block)) @definition.test
  (#any-of? @_test "test" "describe" "property"))
((call target: (identifier) @_route (arguments . (string) @name) (do_block) @body) @definition.function
  (#any-of? @_route "get" "post" "put" "patch" "delete" "match"))
((call target: (identifier) @name (arguments (_) @keep)) @definition.struct (#any-of? @name "defstruct" "defexception"))
((unary_operator
  operator: "@"
  operand: (_
    target: (identifier) @_type
    (arguments (_ left: [(identifier) @name (_ target: (_) @name)])))) @definition.type
  (#any-of? @_type "type" "typep" "opaque"))
((unary_operator
  operator: "@"
  operand: (_
    target: (identifier) @_callback
    (arguments (_
      left: [(identifier) @name (_ target: (identifier) @name) (_ left: (_ target: (_) @name))])))) @definition.function
  (#any-of? @_callback "callback" "macrocallback"))
((unary_operator operator: "@" operand: (_ target: (identifier) @name)) @definition.constant
  (#not-match? @name "^(\\w*doc|spec|impl|behaviour|derive|deprecated|compile|dialyzer|\\w*tag|\\w*_compile|\\w*callbacks?|typep?|opaque)$"))

((unary_operator operator: "@" operand: (_ target: (identifier) @_leads)) @attribute
  (#any-of? @_leads "spec" "impl" "deprecated" "tag"))
((unary_operator operator: "@" operand: (_ target: (identifier) @_doc)) @comment
  (#any-of? @_doc "doc" "typedoc"))
((unary_operator operator: "@" operand: (_ target: (identifier) @_doc)) @doc (#eq? @_doc "moduledoc"))
((call target: (identifier) @_opens (do_block) @members) (#any-of? @_opens "schema" "embedded_schema" "scope" "pipeline"))
((call target: (identifier) @_def (do_block) @body)
  (#any-of? @_def "def" "defp" "defmacro" "defmacrop" "defn" "defnp" "test" "describe" "property" "setup" "setup_all"))
((call target: (identifier) @_def (arguments (keywords (pair value: (_) @value)))) (#any-of? @_def "def" "defp"))
(do_block) @block
[(list) (map_content) (keywords)] @literal
[(string) (sigil)] @text
(comment) @comment
((call target: (identifier) @_import) @import (#any-of? @_import "alias" "import" "require"))
((call target: (identifier) @_use (arguments . (alias) @reference.base)) @import @keep (#eq? @_use "use"))
((call target: (identifier) @private) (#any-of? @private "defp" "defmacrop" "defguardp" "defnp"))

(call target: [(identifier) @reference.call (_ right: (identifier) @reference.call)])
(alias) @reference.type
