#include "test/support/probes.h"

Probe probes[2];
