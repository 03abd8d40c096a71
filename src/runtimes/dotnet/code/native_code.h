#pragma once

// Names the code that has no events: the runtime's libraries, which have no symbols, and its stubs.

namespace jitscope::dotnet {

void describe_native_code();

}  // namespace jitscope::dotnet
