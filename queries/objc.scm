; extensions: .m .mm
; inherits: c
; claims: c ^[ \t]*(?:@interface|@protocol|@class|#import)\b
; comment: // {}
; self: self
; super: super
; indented: ^@(?:implementation|interface|protocol)\b[^;\n]*\n((?:(?!@(?:implementation|interface)).*\n)*?)@end
; ignore: \b(?:\w*API|NS|OBJC)_(?:(?:UN)?AVAILABLE|DEPRECATED|EXTENSION_UNAVAILABLE|DESIGNATED_INITIALIZER|SWIFT_|REQUIRES_SUPER|NOESCAPE)\w*(?:\((?:[^()\n]|\([^()\n]*\))*\))?|^[ \t]*(?:NS|CF)_(?:HEADER_AUDIT|ASSUME_NONNULL)_(?:BEGIN|END)\b.*|^(?:FOUNDATION|UIKIT|APPKIT|OBJC)_(?:EXPORT|EXTERN)\b|\b(?:NS|CF)_\w*(?:ENUM|OPTIONS)(\([\w ]+,)|(?<=,) *\w+(\)\s*\{[^{}]*\})(?=[\w \t]*;)

; A method is named by the first part of its selector.
(_ . ["+" "-"] (method_type) . (identifier) @name) @definition.method
(class_interface . (identifier) @name) @definition.interface
(class_implementation . (identifier) @name) @definition.class
(protocol_declaration . (identifier) @name) @definition.protocol
(property_declaration
  (struct_declaration (struct_declarator [(identifier) @name (_ declarator: (identifier) @name)]))) @definition.field
(type_definition
  declarator: [
    (function_declarator declarator: (parenthesized_declarator (block_pointer_declarator declarator: (_) @name)))
    (pointer_declarator
      declarator: (function_declarator
        declarator: (parenthesized_declarator (block_pointer_declarator declarator: (_) @name))))]) @definition.type

(class_interface superclass: (_) @reference.base)

(_ . ["+" "-"] (compound_statement) @body)
[(array_literal) (dictionary_literal)] @literal
(module_import) @import

(message_expression receiver: (_) . method: (_) @reference.call)
