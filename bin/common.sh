# shellcheck shell=bash
# Sourced by the launchers, once they have set $home.
: "${home:?}"

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || { echo "error: Java is missing; install JDK 17, or set JAVA_HOME" >&2; exit 2; }

# In any other locale Java writes ? for the letters of a path that lie outside ASCII.
[ "$(locale charmap 2>/dev/null)" = UTF-8 ] || export LC_ALL=C.UTF-8

# Builds these modules and what they need, without the tests and checks.
build() {
  command -v mvn >/dev/null || { echo "error: Maven is missing, and is needed to fetch Spark; install it, or set SPARK_HOME" >&2; exit 2; }
  echo "Building $1 with Maven, once." >&2
  mvn -q -B -Dquick -Dmaven.test.skip -f "$home/pom.xml" -pl "$1" -am package >&2
}

# Runs a class of the examples module.
example() {
  [ -f "$home/examples/target/classpath" ] || build examples
  exec "$java" "@$home/bin/jvm.options" -Xmx3g -XX:+UseParallelGC -Dlakeward.home="$home" \
    -cp "$home/examples/target/classes:$(cat "$home/examples/target/classpath")" "dev.lakeward.examples.$1" "${@:2}"
}
