; extensions: .toml
; filenames: Pipfile
; comment: # {}

(table . (dotted_key (_) @owner . (quoted_key) @name)) @definition.table
[(table . [(bare_key) (quoted_key) (dotted_key (bare_key) .)] @name) (table_array_element . (_) @name)] @definition.table
[(document (pair . (_) @name) @definition.key) (table (pair . (_) @name) @definition.key)]

[(table) (table_array_element)] @members
(array) @literal
(string) @text
(comment) @comment
