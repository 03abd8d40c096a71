#pragma once

#include <functional>

#include "dotnet/clr/event_pipe.h"

namespace jitscope::dotnet {

// Visits the events of a trace in version 4 or 5 of the nettrace format. Returns whether it was whole.
bool read_nettrace(std::string_view trace, const std::function<void(Event)>& visit);

}  // namespace jitscope::dotnet
