"""Scripts that run under the interpreter that is being measured."""
