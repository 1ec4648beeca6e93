/* What startbench tells the overlay. */
#pragma once

/* Lines that take turns: a file's absolute path, and that of its copy, which has the same name. */
#define OVERLAY_VARIABLE "STARTBENCH_OVERLAY"
