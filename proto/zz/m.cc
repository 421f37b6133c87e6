#include "zz/a.grpc.pb.h"
#include <prometheus/exposer.h>
#include <sqlite3.h>
#include <hdr/hdr_histogram.h>
#include <valgrind/memcheck.h>
int main(){z::A a; return a.ByteSizeLong();}