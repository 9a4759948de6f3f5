; extensions: .sh .bash .ksh .zsh
; filenames: .bashrc .bash_profile .profile .zshrc PKGBUILD
; shebangs: sh bash dash ash ksh zsh
; comment: # {}
; body-marker: ...  # {}
; private-names: _.*
; constant-names: _*[A-Z][A-Z0-9_]*
; filler: :

(function_definition name: (_) @name body: [(compound_statement) (subshell)]? @body) @definition.function
(program (variable_assignment name: (variable_name) @name) @definition.variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @definition.variable)

[(compound_statement) (do_group)] @block
[(array) (case_statement)] @literal
[(heredoc_body) (string) (raw_string)] @text
(comment) @comment
((command name: (command_name) @_source) @import @keep (#any-of? @_source "source" "."))

(command_name (word) @reference.call)
