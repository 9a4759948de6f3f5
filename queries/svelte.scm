; extensions: .svelte
; inherits: _component
; ignore: \{@render [\w.]+(\?\.)

(snippet_statement (snippet_start_expr (snippet_name) @name)) @definition.function

(snippet_statement) @members
[(if_statement) (each_statement) (await_statement) (key_statement)] @literal
