; extensions: .cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .tpp .inl .cu .cuh .ino .cppm .ixx
; inherits: c
; claims: c ^[ \t]*(?:namespace(?: [\w:]+)?\s*\{|template ?<|class \w[\w ]*\s*[:{;]|using (?:namespace|\w+::)|public:|#include <[a-z_]+>)
; comment: // {}
; self: this

((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_test
    parameters: (parameter_list . (_) @owner . (_) @name .))) @definition.test
  (#match? @_test "^(TYPED_)?TEST(_[FP])?$"))
(function_definition
  declarator: [
    (function_declarator declarator: [
      (field_identifier) (qualified_identifier) (destructor_name) (operator_name) (template_function)] @name)
    (_ (function_declarator declarator: [
      (identifier) (field_identifier) (qualified_identifier) (operator_name) (template_function)] @name))
    (_ (_ (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier)] @name)))]) @definition.function
(function_definition declarator: (operator_cast "operator" @name type: (_) @name)) @definition.function
(function_definition declarator: (qualified_identifier name: (operator_cast)) @name) @definition.function
(field_declaration
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))]) @definition.function
(declaration
  declarator: [
    (function_declarator declarator: [(destructor_name) (operator_name) (qualified_identifier)] @name)
    (reference_declarator (function_declarator declarator: (_) @name))]) @definition.function
(class_specifier name: (_) @name body: (_)) @definition.class
(namespace_definition name: (_) @name) @definition.namespace
(alias_declaration name: (_) @name) @definition.type
(concept_definition name: (_) @name) @definition.type
(field_declaration declarator: (reference_declarator (field_identifier) @name)) @definition.field

(base_class_clause [
  (type_identifier) @reference.base
  (template_type name: (_) @reference.base)
  (qualified_identifier name: [(type_identifier) @reference.base (template_type name: (_) @reference.base)])])

(function_definition declarator: [(qualified_identifier) (template_function)] body: (_) @members)
(lambda_expression body: (_) @body)
(function_definition (try_statement body: (_) @body))
(declaration_list) @members
(raw_string_literal) @text
(template_parameter_list) @attribute
((access_specifier) @private.section (#eq? @private.section "private"))
((access_specifier) @public.section (#not-eq? @public.section "private"))

(call_expression
  function: [
    (template_function name: (_) @reference.call)
    (qualified_identifier name: [(identifier) @reference.call (qualified_identifier name: (identifier) @reference.call)])])
