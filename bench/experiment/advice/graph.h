/* One command's import graph, in which the arcs of some bindings can be left out.
 *
 * A set is an array of flags: by position among the code's bindings, or among the graph's nodes. */
#pragma once

#include "adviser.h"

enum {
    ROOT_NODE = 0, /* the interpreter and the main program */
    NO_BINDING = -1,
};

typedef struct {
    guint from, to;
    int binding; /* without which there is no such arc */
} Arc;

typedef struct {
    char *name;
    guint index;
    const ProfilePart *module;  /* or nullptr */
    double share;               /* of the start */
    GArray *leaving, *entering; /* Arc */
} Node;

typedef struct {
    Given *given;
    const OwnCode *code;
    NamedList *nodes;
} Graph;

Graph *graph_new(const OwnCode *code, Given *given, guint command);
void graph_free(Graph *graph);

guint graph_size(const Graph *graph);
const Node *graph_node(const Graph *graph, guint index);
/* The nodes that are loaded with these bindings deferred. Free it. */
bool *graph_loaded(const Graph *graph, const bool *deferred);
double graph_share(const Graph *graph, const bool *nodes);

/* Takes bindings out of `allowed` until, with all of the rest deferred, no module goes that other
 * code relies on, nor any that is in a cycle and may work in one order only. */
void graph_protect(const Graph *graph, bool *allowed);
