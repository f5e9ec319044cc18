#include "drivers/sql/blanking.h"

#include "drivers/sql/lexer.h"

#include <glib.h>

enum { LOG_WIDTH = 200 };

const char *sql_for_log(const SqlSyntax *syntax, const char *sql, Arena *arena) {
    g_autoptr(GString) line = g_string_new(NULL);
    Lexer lexer = lexer_start(syntax, sql);
    for (; lexer.token.type != TOKEN_END && line->len <= LOG_WIDTH; lexer_next(&lexer)) {
        Token token = lexer.token;
        if (line->len > 0 && lexer.previous.end < token.start)
            g_string_append_c(line, ' ');
        if (token.type == TOKEN_STRING || token.type == TOKEN_UNCLOSED)
            g_string_append(line, "'?'");
        else if (token.type == TOKEN_NUMBER)
            g_string_append_c(line, '?');
        else
            g_string_append_len(line, token.start, (gssize)MIN(token_size(token), LOG_WIDTH + 1));
    }
    if (line->len > LOG_WIDTH) {
        const char *cut = g_utf8_find_prev_char(line->str, line->str + LOG_WIDTH);
        g_string_append(g_string_truncate(line, cut ? (size_t)(cut - line->str) : 0), "...");
    }
    return arena_strdup(arena, g_strdelimit(line->str, "\r\n\t", ' '));
}

void sql_blank_quoted(const SqlSyntax *syntax, const char *pattern, Error *error) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (!g_regex_match(regex, error->message, 0, &match) ||
        !g_match_info_fetch_pos(match, 1, &start, &end))
        return;
    Arena arena = {0};
    const char *quoted = arena_copy(&arena, error->message + start, (size_t)(end - start));
    error_reword(error, error->code, "%.*s%s%s", start, error->message,
                 sql_for_log(syntax, quoted, &arena), error->message + end);
    arena_free(&arena);
}
