jdbc_INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I libpq 2>/dev/null))
jdbc_LIBS     := -lpq
