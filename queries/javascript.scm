; extensions: .js .mjs .cjs .jsx
; shebangs: node nodejs bun
; inherits: _ecmascript _jsx

(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @definition.method
(field_definition property: (_) @name) @definition.field
(class_heritage [(identifier) @reference.base (_ property: (_) @reference.base)])
