"""The messages of SCIP that an export writes, with the names and numbers that `scip.proto` gives
them (https://github.com/scip-code/scip). Its enums are plain numbers here."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from xrefd.model.symbols import Kind

DEFINITION, WRITE_ACCESS, READ_ACCESS, TEST, FORWARD_DEFINITION = 0x1, 0x4, 0x8, 0x20, 0x40
UTF8 = 1  # as a `TextEncoding`, and as a `PositionEncoding`
KINDS = {
    Kind.ALIAS: 55,
    Kind.CLASS: 7,
    Kind.CONSTRUCTOR: 9,
    Kind.ENUM: 11,
    Kind.ENUMERATOR: 12,
    Kind.FUNCTION: 17,
    Kind.GLOBAL: 61,
    Kind.LOCAL: 61,
    Kind.MACRO: 25,
    Kind.MACRO_PARAMETER: 37,
    Kind.MEMBER: 15,
    Kind.METHOD: 26,
    Kind.MULTICLASS: 7,
    Kind.NAMESPACE: 30,
    Kind.PARAMETER: 37,
    Kind.RECORD: 33,
    Kind.STRUCT: 49,
    Kind.TEMPLATE_PARAMETER: 58,
    Kind.UNION: 59,
}
# A star marks a repeated field.
_MESSAGES = {
    "Index": {"metadata": (1, "Metadata"), "documents": (2, "*Document")},
    "Metadata": {
        "tool_info": (2, "ToolInfo"),
        "project_root": (3, "string"),
        "text_document_encoding": (4, "int32"),
    },
    "ToolInfo": {"name": (1, "string"), "version": (2, "string")},
    "Document": {
        "relative_path": (1, "string"),
        "occurrences": (2, "*Occurrence"),
        "symbols": (3, "*SymbolInformation"),
        "language": (4, "string"),
        "text": (5, "string"),
        "position_encoding": (6, "int32"),
    },
    "Occurrence": {
        "range": (1, "*int32"),
        "symbol": (2, "string"),
        "symbol_roles": (3, "int32"),
        "enclosing_range": (7, "*int32"),
    },
    "SymbolInformation": {
        "symbol": (1, "string"),
        "documentation": (3, "*string"),
        "relationships": (4, "*Relationship"),
        "kind": (5, "int32"),
        "display_name": (6, "string"),
        "signature_documentation": (7, "Document"),
    },
    "Relationship": {
        "symbol": (1, "string"),
        "is_reference": (2, "bool"),
        "is_implementation": (3, "bool"),
    },
}


def _index_class() -> Any:
    field = descriptor_pb2.FieldDescriptorProto
    scalars = {"string": field.TYPE_STRING, "int32": field.TYPE_INT32, "bool": field.TYPE_BOOL}
    schema = descriptor_pb2.FileDescriptorProto(name="scip.proto", package="scip", syntax="proto3")
    for message, fields in _MESSAGES.items():
        declared = schema.message_type.add(name=message)
        for name, (number, written) in fields.items():
            type_ = written.removeprefix("*")
            declared.field.add(
                name=name,
                number=number,
                label=field.LABEL_OPTIONAL if type_ == written else field.LABEL_REPEATED,
                type=scalars.get(type_, field.TYPE_MESSAGE),
                type_name=None if type_ in scalars else f".scip.{type_}",
            )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("scip.Index"))


Index = _index_class()
