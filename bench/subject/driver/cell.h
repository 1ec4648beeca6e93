/* One scenario on one interpreter: the real executable's run, which is the ground truth for each
 * of the cell's drivers. */
#pragma once

#include "../interpreter.h"
#include "../subject.h"

typedef struct {
    const Interpreter *python;
    /* If its arm is set aside, the program cannot be measured on this interpreter. */
    Subject *stock;
    Arm *unlisted_arm;   /* that of `stock`, where stock is not among the strategies; or nullptr */
    GPtrArray *subjects; /* owns `stock`, and the Subject of each proven driver */

    /* Set by own_bytecode_provide; each is nullptr where it is not needed. */
    char *prefix;  /* the folder that stock and all subprocesses read bytecode from */
    char *overlay; /* the folder whose files each driver gets beside its strategy's */

    GPtrArray *outputs; /* Output, of each run of stock that a proof has needed */
} Cell;

/* Copies `launch`. `arm` is stock's, or nullptr if stock is not to be measured. */
Cell *cell_new(const Interpreter *python, const Launch *launch, Arm *arm);
void cell_free(Cell *cell);

/* Watches and levels the stock runs of one scenario's Cells. */
gboolean cells_watch(const GPtrArray *cells, Result *result, GError **error);
/* One more watched run, of stock or of a driver, whose output can be compared with the others. */
Observation *cell_observe(const Launch *launch, GError **error);
