; extensions: .md .markdown .mdx
; grammar: regex
; comment: <!-- {} -->

; The Markdown grammar crashes on deep nesting and opens no section at an underlined heading, so lines are scanned.
; `_step` is one line, or a block in which nothing is a heading. A fence that is never closed is only a line.
(?(DEFINE)
  (?<_step>
    [ \t]*+ (?: (?: [-*+] | \d+\. ) [ ] )? (?<_fence> `{3,}+ (?! .* ` ) | ~{3,}+ ) .* \n
      (?: (?! [ \t]*+ (?P=_fence) [`~]*+ [ \t]* $ ) .* \n )*+ .+ \n?
    | [ ]{0,3} <!-- (?s:.*?) --> .* \n?
    | .* \n | .+ )
  (?<_words> (?<= \A | ^ [ \t]* \n | ^ --- \n ) (?! [-*+] [ ] | \d+\. [ ] | ``` | [\s>\#|<] ) .+ \n )
  (?<_first> [ ]{0,3} \# [ \t] | (?= .* \n = ) (?&_words) =+ [ \t]* $ )
  (?<_second> [ ]{0,3} \#\# [ \t] | (?= .* \n - ) (?&_words) -+ [ \t]* $ )
  (?<_heading> (?&_first) | (?&_second) | [ ]{0,3} \#{3,6} [ \t] ))

; Front matter is kept. A section runs to the next heading that is no deeper, and its own text folds unless it is short.
\A --- \n (?s:.*?) ^ --- \n
| ^ (?: (?=(?&_heading))
    (?= (?<members> (?<definition_section>
      (?&_first) .* \n? (?: (?! (?&_first) ) (?&_step) )*+
      | (?&_second) .* \n? (?: (?! (?&_first) | (?&_second) ) (?&_step) )*+
      | [ ]* (?<_level> \#+ ) .* \n? (?: (?! (?! [ ]* (?P=_level) \# ) (?&_heading) ) (?&_step) )*+ )))
    (?: [ ]* \#+ [ \t]+ (?<name> .*? ) (?: [ \t]+ \#+ )? [ \t]* $ | (?<name> .+ ) \n .+ ) \n? )?
  (?: (?= [^`~<]{0,60}? ^ (?: (?&_heading) | \Z )) (?: (?! (?&_heading) ) (?&_step) )*+
    | (?<body> (?: (?! (?&_heading) ) (?&_step) )++ ))?
