#pragma once

namespace jitscope::spidermonkey {

// libmozjs is usually stripped. But the tables from which it makes the standard classes are public, and they
// tie each native function, such as JSON.parse, to its address.
void announce_builtins();

}  // namespace jitscope::spidermonkey
