// Alone in its file, so that a program can link its own open_store in place of this one, as the tests of faults do.

#include "runtime/sessions/store.hpp"

namespace runtime {

std::unique_ptr<Store> open_store(const StoreAddress& address) {
  return address.postgres_url.empty() ? open_sqlite_store(address.name)
                                      : open_postgres_store(address.postgres_url, address.name);
}

}  // namespace runtime
