// Hands the generated parser to py-tree-sitter, as xrefd.tablegen.syntax._grammar.

#include <Python.h>

const void *tree_sitter_tablegen(void);

static PyObject *language(PyObject *module, PyObject *unused) {
  return PyCapsule_New((void *)tree_sitter_tablegen(), "tree_sitter.Language", NULL);
}

static PyMethodDef methods[] = {
    {"language", language, METH_NOARGS, "The argument for tree_sitter.Language."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_grammar", NULL, 0, methods};

PyMODINIT_FUNC PyInit__grammar(void) { return PyModuleDef_Init(&definition); }
