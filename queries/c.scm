; extensions: .c .h
; comment: /* {} */
; ignore-on-error: ^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif|else|endif)\b(?:.*\\\n)*.*|^[ \t]*([A-Z][A-Z0-9_]{2,}) (?=\w[\w:<> ]{0,80}[ *&]+[\w:]+\()
; unindented: #.*|\w+(?: \w+)?:(?:\s.*)?

(function_definition
  declarator: [
    (parenthesized_declarator (identifier) @name)
    (function_declarator declarator: [(identifier) @name (parenthesized_declarator (identifier) @name)])
    (pointer_declarator declarator: [
      (function_declarator declarator: (identifier) @name)
      (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))])]) @definition.function
(declaration
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: [
      (function_declarator declarator: (identifier) @name)
      (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))])]) @definition.function
(type_definition type: (struct_specifier body: (_)) declarator: (type_identifier) @name) @definition.struct
(type_definition type: (enum_specifier body: (_)) declarator: (type_identifier) @name) @definition.enum
(type_definition
  declarator: [
    (type_identifier) @name
    (primitive_type) @name
    (_ declarator: [
      (type_identifier) @name
      (parenthesized_declarator (pointer_declarator declarator: (_) @name))
      (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))])]) @definition.type
(struct_specifier name: (_) @name body: (_)) @definition.struct
(union_specifier name: (_) @name body: (_)) @definition.union
(enum_specifier name: (_) @name body: (_)) @definition.enum
(field_declaration
  declarator: [
    (field_identifier) @name
    (pointer_declarator declarator: (field_identifier) @name)
    (array_declarator declarator: (field_identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))]) @definition.field
(declaration
  declarator: [
    (identifier) @name
    (pointer_declarator declarator: (identifier) @name)
    (array_declarator declarator: (identifier) @name)
    (init_declarator declarator: [
      (identifier) @name
      (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])])]) @definition.variable
(preproc_function_def name: (_) @name) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.constant

; Without a parameter list this is a class or namespace that a macro has hidden from the grammar.
(function_definition declarator: (identifier) body: (_) @members)
(function_definition body: (_) @body)
[(field_declaration_list) (enumerator_list)] @members
(compound_statement) @block
(initializer_list) @literal
(string_literal) @text
(comment) @comment
(preproc_include) @import @keep
((storage_class_specifier) @private (#eq? @private "static"))

(call_expression function: [(identifier) @reference.call (field_expression field: (_) @reference.call)])
(type_identifier) @reference.type
