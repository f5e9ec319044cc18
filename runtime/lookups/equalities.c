#include "lookups/equalities.h"

#include "drivers/sql/lexer.h"

typedef struct Name {
    const char *sql;
    const char *whole, *last; // unquoted
} Name;

// Steps over "a", "a.b" and so on.
static bool read_name(Lexer *lexer, Arena *arena, Name *name) {
    const char *first = lexer->token.start;
    name->whole = NULL;
    do {
        Token token = lexer->token;
        if (!token_is_name(token))
            return false;
        bool quoted = token.type == TOKEN_NAME;
        name->last = arena_copy(arena, token.start + quoted, token_size(token) - (quoted ? 2 : 0));
        name->whole =
            name->whole ? arena_printf(arena, "%s.%s", name->whole, name->last) : name->last;
        lexer_next(lexer);
    } while (lexer_accept(lexer, "."));
    name->sql = arena_copy(arena, first, (size_t)(lexer->previous.end - first));
    return true;
}

static bool read_table(Lexer lexer, Arena *arena, Equalities *equalities) {
    Name name;
    if (!read_name(&lexer, arena, &name))
        return false;
    equalities->table = name.whole;
    lexer_accept(&lexer, "AS");
    if (lexer.token.type != TOKEN_END && !read_name(&lexer, arena, &name))
        return false;
    equalities->alias = name.sql;
    return lexer.token.type == TOKEN_END;
}

bool equalities_find(const SqlSyntax *syntax, const Clauses *clauses, Arena *arena,
                     Equalities *equalities) {
    // Any function could be an aggregate.
    if (strchr(clauses->select, '(') || clauses->tail[0] ||
        !read_table(lexer_start(syntax, clauses->from), arena, equalities))
        return false;
    equalities->operands = arena_new(arena, const char *, clauses->param_count);
    equalities->columns = arena_new(arena, const char *, clauses->param_count);
    Lexer lexer = lexer_start(syntax, clauses->condition);
    for (size_t i = 0; i < clauses->param_count; i++) {
        Name name;
        if ((i > 0 && !lexer_accept(&lexer, "AND")) || !read_name(&lexer, arena, &name) ||
            !lexer_accept(&lexer, "=") || lexer.token.type != TOKEN_MARKER)
            return false;
        lexer_next(&lexer);
        equalities->operands[i] = name.sql;
        equalities->columns[i] = name.last;
    }
    return lexer.token.type == TOKEN_END;
}
