; comment: // {}
; constructors: constructor|[A-Z]\w*
; private-names: [_#].*
; constant-names: _*[A-Z][A-Z0-9_]*
; self: this
; super: super

; Shared by JavaScript, TypeScript and TSX. Where two patterns capture one name, the earlier wins.
; `(_ field: …)` stands for the one node type that has those fields, and is far quicker to compile.

(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(method_definition name: (_) @name) @definition.method

(variable_declarator name: (identifier) @name value: (class)) @definition.class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @definition.function
(pair key: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @definition.method
(pair key: (_) @name value: (_ consequence: [(arrow_function) (function_expression)])) @definition.method

((assignment_expression
  left: (_
    object: (_ object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]) @definition.method
  (#eq? @_prototype "prototype"))
(assignment_expression left: (_ object: (this) property: (_) @name)) @definition.attribute
(assignment_expression
  left: [(identifier) @name (_ property: (_) @name) (subscript_expression index: (_) @name)]
  right: [(arrow_function) (function_expression) (generator_function)]) @definition.function
(assignment_expression left: (_ property: (_) @name) right: (class)) @definition.class
((assignment_expression left: (_ object: (_) @_exports property: (_) @name)) @definition.variable
  (#any-of? @_exports "exports" "module.exports"))
((assignment_expression left: (_ object: (identifier) @_exports @export))
  (#any-of? @_exports "exports" "module"))

(assignment_expression
  left: (_ property: (_) @name)
  right: (assignment_expression right: [(function_expression) (assignment_expression)])) @definition.function
(variable_declarator
  name: (identifier) @name
  value: (_
    function: (_ object: [(function_expression) (parenthesized_expression (function_expression))]))) @definition.function

; A component or function inside a wrapper, such as memo(() => …).
((variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: (_) @_wrapper
    arguments: (arguments . [(arrow_function) (function_expression)]))) @definition.function
  (#match? @_wrapper "^(React\\.)?(memo|forwardRef|useCallback)$"))
(variable_declarator name: (identifier) @name) @definition.variable

; Function and class expressions that only have a name of their own, or none.
(function_expression name: (_) @name) @definition.function
(generator_function name: (_) @name) @definition.function
(class name: (_) @name) @definition.class
((export_statement value: [(arrow_function) (function_expression) (generator_function)] @definition.function)
  (#set! name "default"))
((export_statement value: (class) @definition.class) (#set! name "default"))

((_
  function: [
    (identifier) @_test
    (_ object: (identifier) @_test)
    (_ function: (_ object: (identifier) @_test))]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])) @definition.test
  (#any-of? @_test "describe" "it" "test" "suite" "context" "bench"))

(function_declaration body: (_) @body)
(generator_function_declaration body: (_) @body)
(function_expression body: (_) @body)
(generator_function body: (_) @body)
(method_definition body: (_) @body)
(arrow_function body: (statement_block) @body)
(arrow_function body: (_) @value)
(class_static_block body: (_) @body)
(class_body) @members
[(statement_block) (switch_body)] @block
[(array) (object) (arguments)] @literal
[(string) (template_string)] @text

(comment) @comment
(decorator) @attribute
(import_statement) @import
(export_statement source: (_)) @import @keep
((variable_declarator value: (_ function: (identifier) @_require)) @import (#eq? @_require "require"))
(export_statement "export" @export)
(export_specifier name: (_) @export.name)
(export_statement value: (identifier) @export.name)
(export_statement value: (object . (shorthand_property_identifier)) @members)
((assignment_expression left: (member_expression) @_exports right: (object) @members) (#eq? @_exports "module.exports"))
((assignment_expression
  left: (member_expression) @_exports
  right: [(identifier) @export.name (object (shorthand_property_identifier) @export.name)])
  (#eq? @_exports "module.exports"))

(_ function: [(identifier) @reference.call (_ property: (_) @reference.call)])
(new_expression constructor: [(identifier) @reference.call (_ property: (_) @reference.call)])
