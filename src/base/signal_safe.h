#pragma once

// Marks a function that may run in a signal handler: it takes no lock, does not allocate, and calls only
// system calls and other functions with this mark.
#define SIGNAL_SAFE
