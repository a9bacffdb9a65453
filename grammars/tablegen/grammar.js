// LLVM's TableGen, after its Programmer's Reference. One grammar serves LLVM 12 and later.
// After a change, run `.ci/check-grammar --write` and reinstall the package.

const commaSeparated = (rule) => seq(rule, repeat(seq(',', rule)));
const optionalList = (rule) => optional(seq(commaSeparated(rule), optional(',')));

// A paste may end in a bare `#`.
const pasteOf = (operand) => prec.right(seq(operand, repeat1(prec.right(seq('#', optional(operand))))));
const memberOf = ($, base) => prec(1, seq(field('base', base), '.', field('name', $.identifier)));
const listSliceOf = ($, base) => prec(1, seq(field('base', base), '[', optionalList($._piece), ']'));

module.exports = grammar({
  name: 'tablegen',

  // Block comments nest, and a directive must not swallow the start of `NAME#elsewhere`.
  externals: ($) => [$.block_comment, $.directive],

  // A directive may stand between any two tokens, so both arms of an `#ifdef` are parsed.
  extras: ($) => [/\s/, $.line_comment, $.block_comment, $.directive],

  word: ($) => $.identifier,

  inline: ($) => [$._statement, $._value, $._operand, $._simple_value, $._name_operand, $._type],

  rules: {
    source_file: ($) => repeat($._statement),

    // Statements

    _statement: ($) =>
      choice(
        $.include,
        $.class,
        $.multiclass,
        $.def,
        $.defm,
        $.defset,
        $.deftype,
        $.defvar,
        $.foreach,
        $.if,
        $.let,
        $.assert,
        $.dump,
      ),

    block: ($) => seq('{', repeat($._statement), '}'),
    _block_or_statement: ($) => choice($.block, $._statement),

    include: ($) => seq('include', field('path', $.string)),

    class: ($) =>
      seq(
        'class',
        field('name', $.identifier),
        field('parameters', optional($.parameters)),
        field('parents', optional($.parents)),
        choice(';', field('body', $.body)),
      ),

    multiclass: ($) =>
      seq(
        'multiclass',
        field('name', $.identifier),
        field('parameters', optional($.parameters)),
        field('parents', optional($.parents)),
        choice(';', field('body', $.block)),
      ),

    def: ($) =>
      seq(
        'def',
        field('name', optional($._record_name)),
        field('parents', optional($.parents)),
        choice(';', field('body', $.body)),
      ),

    defm: ($) => seq('defm', field('name', optional($._record_name)), field('parents', $.parents), ';'),

    defset: ($) =>
      seq('defset', field('type', $._type), field('name', $.identifier), '=', field('body', $.block)),

    deftype: ($) => seq('deftype', field('name', $.identifier), '=', field('type', $._type), ';'),

    defvar: ($) => seq('defvar', field('name', $.identifier), '=', field('value', $._value), ';'),

    foreach: ($) =>
      seq(
        'foreach',
        field('name', $.identifier),
        '=',
        field('value', $._piece),
        'in',
        field('body', $._block_or_statement),
      ),

    if: ($) =>
      prec.right(
        seq(
          'if',
          field('condition', $._value),
          'then',
          field('then', $._block_or_statement),
          optional(seq('else', field('else', $._block_or_statement))),
        ),
      ),

    let: ($) => seq('let', commaSeparated($.let_item), 'in', field('body', $._block_or_statement)),

    let_item: ($) =>
      seq(field('name', $.identifier), field('bits', optional($.bit_ranges)), '=', field('value', $._value)),

    bit_ranges: ($) => choice(seq('<', commaSeparated($._piece), '>'), seq('{', commaSeparated($._piece), '}')),

    assert: ($) => seq('assert', $._value, ',', $._value, ';'),
    dump: ($) => seq('dump', $._value, ';'),

    // Records

    parameters: ($) => seq('<', commaSeparated($.parameter), '>'),
    parameter: ($) => $._declaration,

    parents: ($) => seq(':', commaSeparated(choice($.identifier, $.instance))),

    body: ($) => seq('{', repeat(choice($.field, $.override, $.defvar, $.assert, $.dump)), '}'),
    field: ($) => seq($._declaration, ';'),
    override: ($) => seq('let', $.let_item, ';'),

    _declaration: ($) =>
      seq(
        optional('field'),
        field('type', $._type),
        field('name', $.identifier),
        optional(seq('=', field('value', $._value))),
      ),

    // Types

    _type: ($) => choice($.primitive_type, $.bits_type, $.list_type, alias($.identifier, $.class_type)),
    primitive_type: (_) => choice('bit', 'int', 'string', 'code', 'dag'),
    bits_type: ($) => seq('bits', '<', $.integer, '>'),
    list_type: ($) => seq('list', '<', $._type, '>'),

    // Values

    _value: ($) => choice($._operand, $.paste),
    _operand: ($) => choice($._simple_value, $.bits, $.member, $.list_slice, $.bit_slice),
    _simple_value: ($) =>
      choice(
        $.identifier,
        $.integer,
        $.boolean,
        $.unset,
        $.string,
        $.adjacent_strings,
        $.code,
        $.list,
        $.dag,
        $.instance,
        $.operation,
      ),

    paste: ($) => pasteOf($._operand),
    member: ($) => memberOf($, $._operand),
    list_slice: ($) => listSliceOf($, $._operand),
    bit_slice: ($) => prec(1, seq(field('base', $._operand), '{', commaSeparated($._piece), '}')),

    // A record's name is a value in which `{` opens the body.
    _record_name: ($) => choice($._name_operand, alias($._name_paste, $.paste)),
    _name_operand: ($) =>
      choice($._simple_value, alias($._name_member, $.member), alias($._name_slice, $.list_slice)),
    _name_paste: ($) => pasteOf($._name_operand),
    _name_member: ($) => memberOf($, $._name_operand),
    _name_slice: ($) => listSliceOf($, $._name_operand),

    _piece: ($) => choice($._value, $.range),
    // `0-3` is two tokens, the second of them negative.
    range: ($) => seq($._value, choice(seq(choice('...', '-'), $._value), $.integer)),

    bits: ($) => seq('{', optionalList($._piece), '}'),
    list: ($) => seq('[', optionalList($._value), ']', optional(seq('<', field('type', $._type), '>'))),

    dag: ($) => seq('(', $._dag_argument, optionalList($._dag_argument), ')'),
    _dag_argument: ($) => choice($._value, $.labelled, $.label),
    labelled: ($) => seq($._value, ':', $.label),

    instance: ($) =>
      seq(field('name', $.identifier), '<', optionalList(choice($._value, $.named_argument)), '>'),
    named_argument: ($) => seq(choice($.identifier, $.string), '=', $._value),

    // Any operator is accepted, since each release of LLVM adds some.
    operation: ($) =>
      seq(
        $.operator,
        optional(seq('<', field('type', $._type), '>')),
        '(',
        optionalList(choice($._value, $.clause)),
        ')',
      ),
    clause: ($) => seq($._value, ':', $._value),

    adjacent_strings: ($) => prec.right(1, seq($.string, repeat1(prec(2, $.string)))),

    // Tokens. `integer` comes before `identifier`, which also matches `0x1F`.

    boolean: (_) => choice('true', 'false'),
    unset: (_) => '?',
    integer: (_) => /[+-]?[0-9]+|0x[0-9a-fA-F]+|0b[01]+/,
    identifier: (_) => /[0-9]*[a-zA-Z_][a-zA-Z_0-9]*/,
    label: (_) => /\$[a-zA-Z_][a-zA-Z_0-9]*/,
    operator: (_) => /![a-z][a-z0-9]*/,
    string: (_) => /"([^"\\\n]|\\.)*"/,
    code: (_) => /\[\{([^}]|\}+[^}\]])*\}+\]/,
    line_comment: (_) => /\/\/[^\n]*/,
  },
});
