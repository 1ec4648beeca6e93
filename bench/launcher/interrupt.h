/* Ctrl-C, SIGTERM and SIGHUP stop the measuring, and leave time to save what is finished. */
#pragma once

void interrupt_catch();
/* The signal that arrived, or 0. */
int interrupt_signal();
