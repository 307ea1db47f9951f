#include "recording/topology_lines.h"

#include "core/machine/topology.h"
#include "recording/child_environment.h"
#include "recording/record_file.h"
#include "recording/self.h"

void topology_lines_write(const int *cpus, size_t count)
{
    if (self.handoff.topology == self.machine.fingerprint)
        return;
    for (size_t i = 0; i < count; i++) {
        struct text line = arena_text(&self.arena);
        topology_add_line(&line, self.machine.host, cpus[i], "/sys");
        record_file_append(&line);
    }
    self.handoff.topology = self.machine.fingerprint;
    child_environment_update();
}
