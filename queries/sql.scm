; extensions: .sql .psql .pgsql .ddl .pks .pkb
; grammar: regex
; comment: -- {}

; No grammar reads the routines of PostgreSQL, MySQL, SQLite, SQL Server and Oracle alike, so statements are scanned.
; `_next` is where any statement must have ended, which keeps an unclosed quote or block from taking in what follows.
; `_plain` runs up to the next keyword. It repeats `_string` and `_comment`, as each call slows the ones after it.
(?(DEFINE)(?i:
  (?<_next> ^ (?: CREATE \s (?! \s* (?: TEMP | TABLE \s+ \# )) | [ \t]* (?: GO | / ) [ \t]* $ | DELIMITER \s ))
  (?<_string> ' (?: [^'\\\n]++ | \\\\ | \\'(?![\s,);|]) | \\ | \n (?!(?&_next)) )*+ ' )
  (?<_comment> --.* | /\* (?!!) (?s:.*?) (?: \*/ | \Z ))
  (?<_plain> (?:
    (?! (?: BEGIN | CASE | END | [AI]S | FUNCTION | PROCEDURE ) \b ) \w++ | [.@`\[] \w++ | \( [\w \t,.]*+ \)
    | ' (?: [^'\\\n]++ | \\\\ | \\'(?![\s,);|]) | \\ | \n (?!(?&_next)) )*+ ' | "[^"\n]*"
    | --.* | /\* (?s:.*?) (?: \*/ | \Z ) | \n (?!(?&_next)) | [^;\w\n] )++ )
  (?<_word> (?&_plain) | \w++ )
  (?<_rest> (?&_word)*+ ;? )
  (?<_part> "[^"\n]+" | `[^`\n]+` | \[[^\]\n]+\] | [\w$@\#{}\x80-\xff]++ )
  (?<_steps> (?:
    END \s+ (?: IF | LOOP | WHILE | REPEAT ) \b | BEGIN \s+ TRAN\w*
    | (?: BEGIN | CASE ) \b (?&_steps) END \b (?: [ \t]+ CASE \b )?
    | (?! (?: BEGIN | CASE | END ) \b ) (?&_word) | ; )*+ )
  (?<_create> (?: CREATE | RECREATE ) \s+ (?: (?:
    OR | REPLACE | ALTER | GLOBAL | LOCAL | TEMP\w* | UNLOGGED | FOREIGN | EXTERNAL | VIRTUAL | TRANSIENT | MATERIALIZED
    | RECURSIVE | SECURE | FORCE | (?:NON)?EDITIONABLE | UNIQUE | (?:NON)?CLUSTERED | FULLTEXT | SPATIAL | BITMAP
    | CONSTRAINT | EVENT | SQL \s+ SECURITY \s+ \w+ | (?: ALGORITHM | DEFINER ) \s* = \s* \S+ ) \s+ )* )
  (?<_path> \s+ (?: CONCURRENTLY \s+ )? (?: IF \s+ NOT \s+ EXISTS \s+ )? (?: (?&_part) \. )*+ \[? )
  (?<_name> (?<=\[) [^\]\n]+ | (?! ON \b ) (?&_part) )))

; Definitions and data. A routine is a `function`, whatever its keyword.
(?i) (?&_comment) | (?&_string) | \b (?=[ACRFPI]) (?:
  (?<definition_table> (?&_create) TABLE (?&_path) (?<name> (?&_name) ) (?&_rest) )
  | (?<definition_view> (?&_create) VIEW (?&_path) (?<name> (?&_name) ) (?&_rest) )
  | (?<definition_index> (?&_create) INDEX (?&_path) (?<name> (?&_name) ) (?&_rest) )
  | (?<definition_sequence> (?&_create) SEQUENCE (?&_path) (?<name> (?&_name) ) (?&_rest) )
  | (?<definition_policy> (?&_create) (?: POLICY | RULE ) (?&_path) (?<name> (?&_name) ) (?&_rest) )
  | (?<definition_namespace> (?&_create) (?: SCHEMA | PACKAGE (?: \s+ BODY )? | TYPE \s+ BODY ) (?&_path) (?<name> (?&_name) ))
  | (?<definition_type> (?&_create) (?: TYPE | DOMAIN ) (?&_path) (?<name> (?&_name) ) (?&_rest) )
  | (?<definition_function>
    (?: (?&_create) (?: FUNCTION | PROCEDURE | PROC | (?<_trigger> TRIGGER ) | AGGREGATE )
      | ALTER \s+ (?: FUNCTION | PROCEDURE | PROC ) (?= \s+ [\w.\[\]]++ [\s(]*+ (?: @ | AS \b ))
      | (?<= ^ [ \t]+ (?: (?: MEMBER | STATIC | CONSTRUCTOR ) [ ] )? | ^ ) (?: FUNCTION | PROCEDURE ) (?! \s+ \d ))
    (?&_path) (?<name> (?&_name) ) (?<_sql_server> (?= [\]\s(]*+ @ ))?
    (?: (?<= (?: @\w+ | EXECUTE ) \s+ ) AS \b
      | (?! (?: AS | IS (?! \s+ (?: NOT | NULL | DISTINCT ) \b ) | BEGIN ) \b ) (?&_word) )*+
    (?: AS (?: \s | (?&_comment) )* (?<_tag> \$\w*\$ ) (?<body> (?s:.*?) ) (?P=_tag) (?&_rest)
      # SQL Server's routines run to the end of their batch.
      | AS \b (?<body> (?: (?! ^ (?: [ \t]* GO \b | (?&_create) (?: FUNCTION | PROC | TRIGGER | VIEW ))) (?: .* \n | .+ ))*+ )
        (?= [ \t]* GO \b | (?(_sql_server) \Z | (?!) ))
      | (?: [AI]S \b (?: (?! (?: BEGIN | FUNCTION | PROCEDURE ) \b ) (?&_word) | ; )*+ )?
        BEGIN \b (?: \s+ ATOMIC )?
        # A trigger's plain statements may not all go.
        (?: (?(_trigger)|(?!)) (?= \s+ (?: UPDATE | INSERT | DELETE | SELECT ) \b ) (?! (?: (?! (?: BEGIN | END ) \b ) (?&_word) )*+ [BE] ) (?&_rest) )?
        (?<body> (?&_steps) ) END \b (?= [ \t]* (?: \w+ [ \t]* )? (?: [;$/|] | $ )) .*
      | (?&_rest) ))
  | INSERT \s+ INTO \s+ (?<_table> [^\s(]++ )
    (?: [^;']{0,2000}? (?<literal> (?: ^ [ \t]* \( .* \), [ \t]* \n )++ ) (?&_rest)
      | (?&_rest) (?: \s* \n (?<block> (?: \s* INSERT \s+ INTO \s+ (?P=_table) (?=[\s(]) (?&_rest) )++ ))? )
  | COPY \s .* \b FROM \s+ stdin \b .* \n (?<block> (?: (?! \\\. $ ) .* \n )*+ ))

(?&_string) | (?<comment> (?&_comment) )

(?i) \b (?: FROM | JOIN | INTO | UPDATE | REFERENCES | CALL | EXEC | PERFORM ) \s+ (?: [\w"`@\[\]]++ \. )*+ ["`\[]?
(?<reference_type> [a-z_]\w*+ )
