#pragma once

#include <string>
#include <vector>

namespace lockstep::inline store {

// The scripts that bring a store from each layout to the next, for StoreSession::define. Add to the
// end; never change one that has been released.
const std::vector<std::string>& store_migrations();

}  // namespace lockstep::inline store
