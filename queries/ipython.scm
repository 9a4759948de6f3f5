; extensions: .ipynb
; grammar: python
; inherits: python
; ignore: ^%%(?!time|capture|prun|(?:write)?file .*\.py$)\w.*(?:\n(?!# %% ).*)*|^[ \t]*[%!?](?:%?[\w./$]).*(?:(?<=\\)\n.*)*|^[ \t]*[\w.]+\?\??$|^[\w, ]+( = [%!]\w.*)

; A notebook is read as a script of its cells. The pattern above hides magics and shell commands from the grammar.
