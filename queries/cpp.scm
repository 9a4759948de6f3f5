; extensions: .cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .tpp .inl .cu .cuh .ino .cppm .ixx
; inherits: c
; claims: c ^[ \t]*(?:namespace(?: [\w:]+)?\s*\{|template ?<|class \w[\w ]*\s*[:{;]|using (?:namespace|\w+::)|public:|#include <[a-z_]+>)
; comment: // {}
; self: this

([declarator: (_ declarator: (identifier) @_test parameters: (_ . (_) @owner . (_) @name .))] @definition.test
  body: (_) @definition.test
  (#match? @_test "^(TYPED_)?TEST(_[FP])?$"))
([declarator: [
  (_ declarator: [(field_identifier) (qualified_identifier) (destructor_name) (operator_name) (template_function)] @name
    parameters: (_))
  (_ !parameters !value [
    (_ declarator: [(identifier) (field_identifier) (qualified_identifier) (operator_name) (template_function)] @name
      parameters: (_))
    (_ !parameters (_ declarator: [(identifier) (field_identifier) (qualified_identifier)] @name parameters: (_)))])
  (_ . "operator" @name type: (_) @name)
  (_ name: (operator_cast)) @name]] @definition.function
  (#set! parent "function_definition declaration field_declaration"))
(class_specifier [(_ name: (_)) (type_identifier)] @name (_ . "{")) @definition.class
(namespace_definition name: (_) @name) @definition.namespace
(alias_declaration name: (_) @name) @definition.type
(concept_definition name: (_) @name) @definition.type

(base_class_clause [
  (_ name: [(type_identifier) @reference.base (_ name: (_) @reference.base arguments: (_))])
  (type_identifier) @reference.base])

([type: (_)] declarator: [(qualified_identifier) (template_function)] body: (_) @members)
([captures: (_)] body: (_) @body)
([declarator: (_)] (_ . "try" body: (_) @body))
(declaration_list) @members
(raw_string_literal) @text
(template_parameter_list) @attribute
((access_specifier) @private.section (#eq? @private.section "private"))
((access_specifier) @public.section (#not-eq? @public.section "private"))

function: [
  (_ name: (identifier) @reference.call)
  (_ name: (_ scope: (_) name: (identifier) @reference.call))]
