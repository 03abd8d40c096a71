#pragma once

// Announces the code that Mono had before an attach. The program goes on running meanwhile.

#include <mono/metadata/appdomain.h>

namespace jitscope::mono {

// Call it under run_in_mono(), once the callbacks for new code are in place.
void announce_existing_code();

// For a domain that Mono is about to free. Its older chunks are unknown to the library, so their end would
// remove nothing.
void remove_code_of(MonoDomain* domain);

}  // namespace jitscope::mono
