#pragma once

namespace jitscope::spidermonkey {

// Announces native builtins such as JSON.parse under their JavaScript names. libmozjs is usually stripped,
// but its tables of the standard classes are public, and they give each function's address.
void announce_builtins();

}  // namespace jitscope::spidermonkey
