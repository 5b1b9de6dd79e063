import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Code that javac never writes: subroutines, odd shuffles, dynamic constants, and what can't be
 * linked.
 */
public class Bytecode extends ClassLoader {
  static final String OBJECT = "java/lang/Object";

  public static Object collect(Object a, long b, Object c) {
    System.gc();
    return a + " " + b + " " + c;
  }

  public static long answer(MethodHandles.Lookup lookup, String name, Class<?> type, long base) {
    return base + name.length();
  }

  static void run(String name, int version, String superName, Consumer<MethodVisitor> code) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(version, ACC_PUBLIC, name, null, superName, null);
    MethodVisitor method =
        writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", null, null);
    code.accept(method);
    method.visitInsn(ARETURN);
    method.visitMaxs(8, 4);
    byte[] bytes = writer.toByteArray();
    try {
      System.out.println(
          name
              + ": "
              + new Bytecode()
                  .defineClass(name, bytes, 0, bytes.length)
                  .getMethod("run")
                  .invoke(null));
    } catch (ReflectiveOperationException | LinkageError e) {
      System.out.println(
          name + ": " + (e instanceof InvocationTargetException ? e.getCause() : e).getClass());
    }
  }

  static void run(String name, Consumer<MethodVisitor> code) {
    run(name, V17, OBJECT, code);
  }

  static void ops(MethodVisitor m, int... ops) {
    for (int op : ops) {
      m.visitInsn(op);
    }
  }

  static void collect(MethodVisitor m) {
    m.visitMethodInsn(
        INVOKESTATIC,
        "Bytecode",
        "collect",
        "(Ljava/lang/Object;JLjava/lang/Object;)Ljava/lang/Object;",
        false);
  }

  /** Slot 0 is a number at one call of the subroutine, and a reference at the other. */
  static void subroutine(MethodVisitor m) {
    Label routine = new Label();
    Label end = new Label();
    m.visitLdcInsn(0x12345678);
    m.visitVarInsn(ISTORE, 0);
    m.visitJumpInsn(JSR, routine);
    ops(m, ACONST_NULL, LCONST_1, ACONST_NULL);
    collect(m);
    m.visitVarInsn(ASTORE, 0);
    m.visitJumpInsn(JSR, routine);
    m.visitJumpInsn(GOTO, end);
    m.visitLabel(routine);
    m.visitVarInsn(ASTORE, 1);
    ops(m, ACONST_NULL, LCONST_0, ACONST_NULL);
    collect(m);
    ops(m, POP);
    m.visitVarInsn(RET, 1);
    m.visitLabel(end);
    m.visitVarInsn(ALOAD, 0);
  }

  static void shuffles(MethodVisitor m) {
    m.visitLdcInsn("a");
    m.visitLdcInsn("b");
    ops(m, SWAP, LCONST_1, DUP2_X2, POP2, DUP2_X2, POP, DUP_X2, POP, DUP2_X1, POP2, DUP_X2);
    collect(m);
  }

  public static void main(String[] args) {
    Handle answer =
        new Handle(
            H_INVOKESTATIC,
            "Bytecode",
            "answer",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;J)J",
            false);
    run("Subroutine", V1_4, OBJECT, Bytecode::subroutine);
    run("FallsBack", V1_6, OBJECT, Bytecode::subroutine);
    run("NoSubroutines", Bytecode::subroutine);
    run("Shuffles", Bytecode::shuffles);
    run(
        "Dynamic",
        m -> {
          ops(m, ACONST_NULL);
          m.visitLdcInsn(new ConstantDynamic("four", "J", answer, 38L));
          ops(m, ACONST_NULL);
          collect(m);
        });
    run(
        "BadBootstrap",
        m -> m.visitLdcInsn(new ConstantDynamic("x", "Ljava/lang/String;", answer, "y")));
    run("OldIllTyped", V1_1, OBJECT, m -> ops(m, ICONST_0));
    run("IllTyped", m -> ops(m, ICONST_0));
    run("TooNew", V17 + 1, OBJECT, m -> ops(m, ACONST_NULL));
    run("FinalSuper", V17, "java/lang/String", m -> ops(m, ACONST_NULL));
    run("InterfaceSuper", V17, "java/lang/Runnable", m -> ops(m, ACONST_NULL));
    run("Circle", V17, "Circle", m -> ops(m, ACONST_NULL));
    run("NoClass", m -> m.visitFieldInsn(GETSTATIC, "Missing", "x", "[I"));
    run("NoField", m -> m.visitFieldInsn(GETSTATIC, OBJECT, "x", "[I"));
    run(
        "NotStatic",
        m -> m.visitMethodInsn(INVOKESTATIC, OBJECT, "toString", "()Ljava/lang/String;", false));
    run("NoMethod", m -> m.visitMethodInsn(INVOKESTATIC, OBJECT, "x", "()[I", false));
    run(
        "Private",
        m -> m.visitFieldInsn(GETSTATIC, "java/lang/System", "props", "Ljava/util/Properties;"));
    run(
        "NotExported",
        m ->
            m.visitMethodInsn(
                INVOKESTATIC,
                "jdk/internal/misc/Unsafe",
                "getUnsafe",
                "()Ljdk/internal/misc/Unsafe;",
                false));
    run(
        "Final",
        m -> {
          ops(m, ACONST_NULL, DUP);
          m.visitFieldInsn(PUTSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;");
        });
    run(
        "Abstract",
        m -> {
          m.visitTypeInsn(NEW, "java/lang/Number");
          ops(m, ACONST_NULL);
        });
    run(
        "NotImplemented",
        m -> {
          m.visitLdcInsn("");
          m.visitMethodInsn(
              INVOKEINTERFACE, "java/util/function/Supplier", "get", "()Ljava/lang/Object;", true);
        });
  }
}
