#include "drivers/sql/list.h"

#include "base/spelling.h"

// Between these lengths a list is padded, so that few lengths occur and prepared statements are
// used again. A longer one is better planned afresh, for its own values.
enum { LONGEST_UNPADDED = 4, LONGEST_REUSED = 1024 };

void draft_add_param(Draft *draft, Value value) {
    GString *sql = draft->sql;
    // It must not form "??" with a neighbour. And MariaDB's `a--?` would start a comment as soon as
    // a driver put a space before the marker, so no two of those signs stay together.
    if (sql->len > 0 && sql->str[sql->len - 1] == '?')
        g_string_append_c(sql, ' ');
    for (size_t end = sql->len; end > 1 && memcmp(sql->str + end - 2, "--", 2) == 0; end--)
        g_string_insert_c(sql, (gssize)end - 1, ' ');
    g_string_append_c(sql, '?');
    g_array_append_val(draft->params, value);
}

bool draft_add_packed(Draft *draft, ValueType type, const GString *packed, Error *error) {
    if (packed->len > VALUE_MAX_SIZE)
        return fail(error, ERR_LIMIT, "its values take more than %d bytes", VALUE_MAX_SIZE);
    draft_add_param(draft, value_copy(draft->arena, value_bytes(type, packed->str, packed->len)));
    return true;
}

void draft_repeat_operand(Draft *draft, const ListTest *test) {
    g_string_append_len(draft->sql, draft->sql->str + test->operand.sql,
                        (gssize)(test->operand_end.sql - test->operand.sql));
    for (size_t i = test->operand.params; i < test->operand_end.params; i++) {
        Value param = g_array_index(draft->params, Value, i);
        g_array_append_val(draft->params, param);
    }
}

void draft_open_list(Draft *draft, const ListTest *test) {
    g_string_append(draft->sql, test->negated ? " NOT IN (" : " IN (");
}

void draft_enclose(Draft *draft, const ListTest *test) {
    g_string_insert(draft->sql, (gssize)test->operand.sql, " (");
    g_string_append_c(draft->sql, ')');
}

void list_write_out(const ListStyle *style, Draft *draft, const ListTest *test, size_t count,
                    void (*write_item)(Draft *, Value)) {
    size_t longest = style->longest > 0 ? style->longest : count;
    draft_open_list(draft, test);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i % longest == 0) {
            g_string_append(draft->sql, test->negated ? ") AND " : ") OR ");
            draft_repeat_operand(draft, test);
            draft_open_list(draft, test);
        } else if (i > 0) {
            g_string_append_c(draft->sql, ',');
        }
        write_item(draft, test->values[MIN(i, test->count - 1)]);
    }
    g_string_append_c(draft->sql, ')');
    if (count > longest)
        draft_enclose(draft, test);
}

bool list_write(const ListStyle *style, Draft *draft, const ListTest *test, ListRoom room,
                Error *error) {
    draft->one_off |= test->count > MIN(room.params, LONGEST_REUSED);
    if (test->count > room.params)
        return style->write_long(draft, test, error);
    if (test->count == 0) {
        style->write_empty(draft, test);
        return true;
    }
    size_t padded = (size_t)1 << g_bit_storage(test->count - 1);
    bool pads =
        room.pads && test->count > LONGEST_UNPADDED && padded <= MIN(room.params, LONGEST_REUSED);
    list_write_out(style, draft, test, pads ? padded : test->count, draft_add_param);
    return true;
}

void list_append_plain(GString *text, Value value) {
    char spelling[DATETIME_TEXT_SIZE];
    if (value.type == VALUE_NULL)
        value = value_text("NULL");
    else if (value.type == VALUE_BOOLEAN)
        value = value_text(value.boolean ? "1" : "0");
    else if (value.type != VALUE_DECIMAL)
        value = spell_scalar(value, spelling);
    g_string_append_len(text, value.bytes, value.size);
}

void list_append_hex(GString *text, Value value) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < value.size; i++) {
        unsigned char byte = (unsigned char)value.bytes[i];
        g_string_append_c(g_string_append_c(text, digits[byte / 16]), digits[byte % 16]);
    }
}
