#pragma once

// Takes heap snapshots with the JVM's own heap dumper.

namespace jitscope::jvm {

void offer_snapshots();

}  // namespace jitscope::jvm
