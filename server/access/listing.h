// Listings that show a caller only the keys that it may read.

#ifndef PQSIGN_SERVER_ACCESS_LISTING_H_
#define PQSIGN_SERVER_ACCESS_LISTING_H_

#include <cstddef>

#include "server/access/gate.h"
#include "server/keys/key_info.h"

namespace pqsign {

// Cuts `page` down to at most `limit` keys that the caller may read, so that
// not even its token names another key. Returns false if it has none to show
// but the store goes on: then list again from `page.next_after`.
bool KeepVisible(const Pass& pass, size_t limit, KeyPage& page);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_LISTING_H_
