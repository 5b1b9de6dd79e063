"""Real Java programs from Debian, which must give HotSpot's results on Ferry's JVM in each of its modes."""

import shutil
import socket
import subprocess
import time
import zipfile
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from tests.suites.case import Case, MismatchError, Settings
from tests.support.cache import ROOT, cached, digest
from tests.support.debian import busybox
from tests.support.guest import translate
from tests.support.jvm import DEBIAN_JARS, MODES, compile_java, ferry_java, gson_sources, hotspot, jdk_home
from tests.support.process import Command, check

SOURCES = ROOT / "tests/jvm/applications"
TIME_LIMIT = 300

BUILD_FILE = """<project default="run">
  <target name="run">
    <mkdir dir="classes"/>
    <javac srcdir="src" destdir="classes" includeantruntime="false" encoding="UTF-8"/>
    <jar destfile="app.jar" basedir="classes" modificationtime="1000000000000">
      <manifest><attribute name="Created-By" value="either JVM"/></manifest>
    </jar>
    <java classname="Language" classpath="app.jar" failonerror="true"/>
    <checksum file="classes/Language.class" property="sum"/>
    <echo message="${sum}"/>
  </target>
</project>
"""
SERVER_FILE = """<Server port="-1"><Service name="Catalina">
  <Connector address="127.0.0.1" port="%d"/>
  <Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>
</Service></Server>
"""
WEB_FILE = """<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <servlet><servlet-name>jsp</servlet-name><servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class></servlet>
  <servlet-mapping><servlet-name>jsp</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping>
</web-app>
"""
PAGE = "<% for (int i = 1; i < 5; i++) { %><%= i * i %> <% } %>${param.n * 6}"


def jars(*names: str) -> str:
    return ":".join(str(DEBIAN_JARS / f"{name}.jar") for name in names)


def output(jvm: Command, *arguments: str | Path, cwd: Path | None = None) -> str:
    return check([*jvm, *arguments], cwd=cwd, timeout=TIME_LIMIT)


def javac(jvm: Command, folder: Path) -> str:
    output(jvm, "-m", "jdk.compiler/com.sun.tools.javac.Main", "-encoding", "UTF-8", "-d", folder, *gson_sources())
    return "\n".join(f"{file.relative_to(folder)} {digest(file)}" for file in sorted(folder.rglob("*.class")))


def rhino(jvm: Command, _folder: Path) -> str:
    script = f"print(eval(readFile('{ROOT / 'bench/jvm/mixed.js'}')))"
    shell = ["-cp", jars("js"), "org.mozilla.javascript.tools.shell.Main"]
    return "".join(output(jvm, *shell, "-opt", level, "-e", script) for level in ("-1", "9"))


def database(jar: str, address: str, jvm: Command, folder: Path) -> str:
    return output(jvm, "-cp", f"{compile_java(SOURCES / 'Sql.java')}:{jars(jar)}", "Sql", f"{address}:{folder}/data")


def jna(jvm: Command, _folder: Path) -> str:
    return output(jvm, "-cp", f"{compile_java(SOURCES / 'Libc.java', class_path=jars('jna'))}:{jars('jna')}", "Libc")


def ant(jvm: Command, folder: Path) -> str:
    (folder / "build.xml").write_text(BUILD_FILE)
    (folder / "src").mkdir()
    shutil.copy(ROOT / "tests/jvm/samples/Language.java", folder / "src")
    launcher = ["-cp", jars("ant-launcher"), "-Dant.home=/usr/share/ant", "org.apache.tools.ant.launch.Launcher"]
    log = output(jvm, *launcher, cwd=folder)
    return log.replace(str(folder), "").partition("Total time")[0] + digest(folder / "app.jar")


def fetch_page(port: int, server: subprocess.Popen[bytes]) -> str:
    deadline = time.monotonic() + TIME_LIMIT
    while server.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection("127.0.0.1", port, timeout=TIME_LIMIT)
        try:
            connection.request("GET", "/page.jsp?n=7")
            return connection.getresponse().read().decode()
        except ConnectionRefusedError:
            time.sleep(0.1)
        finally:
            connection.close()
    raise MismatchError("Tomcat did not start")


def tomcat(jvm: Command, folder: Path) -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    files = {"conf/server.xml": SERVER_FILE % port, "conf/web.xml": WEB_FILE, "webapps/ROOT/page.jsp": PAGE}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    home = "/usr/share/tomcat10"
    places = [f"-Dcatalina.home={home}", f"-Dcatalina.base={folder}", "-cp", f"{home}/bin/*:{home}/lib/*"]
    command = [*jvm, *places, "org.apache.catalina.startup.Bootstrap", "start"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            page = fetch_page(port, server)
            server.terminate()
            status = server.wait(TIME_LIMIT)
        finally:
            server.kill()
    if page != "1 4 9 16 42":
        raise MismatchError(page)
    return f"{page} {status}"


def old_library() -> Path:
    """java.base, marked as of Java 11, since Debian's ProGuard refuses newer classes."""

    def convert(folder: Path) -> None:
        with (
            zipfile.ZipFile(jdk_home() / "jmods/java.base.jmod") as new,
            zipfile.ZipFile(folder / "base.jar", "w") as old,
        ):
            for name in (
                name for name in new.namelist() if name.startswith("classes/java") and name.endswith(".class")
            ):
                data = new.read(name)
                old.writestr(name.removeprefix("classes/"), data[:7] + bytes([55]) + data[8:])

    return cached("old-java-base", convert) / "base.jar"


def proguard(jvm: Command, folder: Path) -> str:
    """Obfuscates Rhino, and runs the result."""
    (folder / "rules").write_text(
        f"-injars {jars('js')}\n-outjars small.jar\n-libraryjars {old_library()}\n-dontwarn\n-dontnote\n-dontoptimize\n"
        "-overloadaggressively\n-keep public class org.mozilla.** { public protected *; }\n"
        "-keepclassmembers enum * { public static **[] values(); }\n"
    )
    output(jvm, "-cp", jars("proguard"), "proguard.ProGuard", "@rules", cwd=folder)
    script = f"print(eval(readFile('{ROOT / 'bench/jvm/mixed.js'}')))"
    return output(jvm, "-cp", folder / "small.jar", "org.mozilla.javascript.tools.shell.Main", "-e", script)


def translated(jvm: Command, folder: Path) -> str:
    translate(busybox(), folder / "busybox.jar")
    return output(jvm, "-jar", folder / "busybox.jar", "sh", "-c", "seq 20000 | sort -r | gzip | gunzip | sha256sum")


Application = Callable[[Command, Path], str]
APPLICATIONS: dict[str, Application] = {
    "javac": javac,
    "rhino": rhino,
    "h2": partial(database, "h2", "jdbc:h2"),
    "ant": ant,
    "tomcat": tomcat,
    "jna": jna,
    "sqlite": partial(database, "sqlite-jdbc", "jdbc:sqlite"),
    "proguard": proguard,
    "translated": translated,
}


def compare(application: Application, flag: str, _settings: Settings, scratch: Path) -> None:
    for name in ("hotspot", "ferry"):
        (scratch / name).mkdir()
    expected, found = application(hotspot(), scratch / "hotspot"), application(ferry_java(flag), scratch / "ferry")
    if not expected or found != expected:
        raise MismatchError(f"expected {expected[-1000:]!r}\nfound {found[-1000:]!r}")


def cases() -> list[Case]:
    return [
        Case(f"applications/{mode}/{name}", gson_sources, partial(compare, application, flag))
        for mode, flag in MODES.items()
        for name, application in APPLICATIONS.items()
    ]
