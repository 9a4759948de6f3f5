; extensions: .rb .rake .gemspec .ru .rbi
; filenames: Rakefile Gemfile Guardfile Vagrantfile Podfile Brewfile
; shebangs: ruby jruby
; comment: # {}
; constructors: initialize
; unindented: private|protected|public|ensure|else|(?:rescue|elsif|when)\b.*
; self: self
; super: super

; `(_ field: …)` stands for the one node type that has those fields, and is far quicker to compile.
(method name: (_) @name) @definition.function
(singleton_method name: (_) @name) @definition.function
(alias name: (_) @name) @definition.function
(class name: [(constant) @name (_ name: (_) @name)]) @definition.class
(module name: [(constant) @name (_ name: (_) @name)]) @definition.module
((assignment left: (constant) @name right: (_ receiver: (constant) @_maker)) @definition.class
  (#any-of? @_maker "Class" "Struct" "Data" "Module"))
(assignment left: (constant) @name) @definition.constant
([(assignment left: (instance_variable) @name) (operator_assignment left: (instance_variable) @name)] @definition.attribute)
((_ method: (identifier) @_attr arguments: (_ (simple_symbol) @name)) @definition.field
  (#any-of? @_attr "attr_reader" "attr_writer" "attr_accessor"))
((_ method: (identifier) @_define arguments: (_ . (simple_symbol) @name)) @definition.function
  (#any-of? @_define "define_method" "alias_method" "task"))
((_ method: (identifier) @_test arguments: (_ . (_) @name) block: (_)) @definition.test
  (#any-of? @_test "describe" "context" "it" "specify" "test" "feature" "scenario" "shared_examples"))

(superclass [(constant) @reference.base (_ name: (_) @reference.base)])
((_
  !receiver
  method: (identifier) @_mixin
  arguments: (_ [(constant) @reference.base (_ name: (_) @reference.base)]))
  (#any-of? @_mixin "include" "extend" "prepend"))

(method body: (body_statement) @body)
(singleton_method body: (body_statement) @body)
(class body: (_) @members)
(module body: (_) @members)
(singleton_class body: (_) @members)
; These blocks hold declarations; any other is code.
((_ method: (identifier) @_opens block: (do_block body: (_) @members))
  (#any-of? @_opens "included" "class_methods" "class_eval" "module_eval" "refine" "concerning" "new" "define"))
(do_block body: (_) @body)
(block_body) @body
[(then) (else) (begin)] @block
[(array) (hash) (string_array) (symbol_array) (argument_list)] @literal
[(heredoc_body) (string)] @text
(comment) @comment
((_ !receiver method: (identifier) @_require) @import (#any-of? @_require "require" "require_relative" "autoload"))
([body: (_ (identifier) @private.section)] (#any-of? @private.section "private" "protected"))
([body: (_ (identifier) @public.section)] (#eq? @public.section "public"))
((_ method: (identifier) @private arguments: (_ (method))) (#eq? @private "private"))

method: (identifier) @reference.call
(constant) @reference.type
