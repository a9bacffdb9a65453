// The two tokens that a regular expression cannot describe. The scanner keeps no state.

#include <string.h>

#include "tree_sitter/parser.h"

enum TokenType { BLOCK_COMMENT, DIRECTIVE };

static bool is_blank(int32_t c) { return c == ' ' || c == '\t'; }

static bool is_space(int32_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool is_word(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool accept(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  lexer->advance(lexer, false);
  return true;
}

// An unclosed comment runs to the end of the file.
static bool scan_block_comment(TSLexer *lexer) {
  if (!accept(lexer, '*')) return false;
  for (size_t depth = 1; depth > 0 && !lexer->eof(lexer);) {
    if (accept(lexer, '*')) {
      if (accept(lexer, '/')) depth--;
    } else if (accept(lexer, '/')) {
      if (accept(lexer, '*')) depth++;
    } else {
      lexer->advance(lexer, false);
    }
  }
  lexer->result_symbol = BLOCK_COMMENT;
  return true;
}

static bool scan_directive(TSLexer *lexer) {
  char word[sizeof "ifndef"] = {0};
  for (size_t size = 0; is_word(lexer->lookahead); size++) {
    if (size + 1 == sizeof word) return false;
    word[size] = (char)lexer->lookahead;
    lexer->advance(lexer, false);
  }
  lexer->result_symbol = DIRECTIVE;
  if (!strcmp(word, "else") || !strcmp(word, "endif")) return true;
  if (strcmp(word, "ifdef") && strcmp(word, "ifndef") && strcmp(word, "define")) return false;
  while (is_blank(lexer->lookahead)) lexer->advance(lexer, false);
  // The name may be missing: a half-typed directive should not spoil the statement around it.
  while (is_word(lexer->lookahead)) lexer->advance(lexer, false);
  return true;
}

bool tree_sitter_tablegen_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
  if (valid[BLOCK_COMMENT] && accept(lexer, '/')) return scan_block_comment(lexer);
  if (valid[DIRECTIVE] && accept(lexer, '#')) return scan_directive(lexer);
  return false;
}

void *tree_sitter_tablegen_external_scanner_create(void) { return NULL; }

void tree_sitter_tablegen_external_scanner_destroy(void *state) {}

unsigned tree_sitter_tablegen_external_scanner_serialize(void *state, char *buffer) { return 0; }

void tree_sitter_tablegen_external_scanner_deserialize(void *state, const char *buffer,
                                                       unsigned length) {}
