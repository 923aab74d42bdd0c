package io.quayside.interop;

import jakarta.jms.ConnectionFactory;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Lets tests that are written against {@code jakarta.jms} drive the {@code javax.jms} jar, in a class loader that has
 * nothing else but the JDK and that API. An object crosses as a proxy with the other side's interfaces.
 */
record JavaxBridge(Object target) implements InvocationHandler {
    static final Path LEGACY_BUILD = Path.of(System.getProperty("legacy.target"));

    private static final ClassLoader JAKARTA = JavaxBridge.class.getClassLoader();
    private static final ClassLoader JAVAX = isolated();

    static ConnectionFactory factory(String url) {
        try {
            return (ConnectionFactory) cross(JAVAX.loadClass("io.quayside.jms.QuaysideConnectionFactory")
                    .getConstructor(String.class)
                    .newInstance(url));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the javax jar has no factory", e);
        }
    }

    private static ClassLoader isolated() {
        try {
            List<URL> jars = new ArrayList<>();
            for (String jar :
                    Files.readString(LEGACY_BUILD.resolve("classpath")).split(File.pathSeparator, -1)) {
                jars.add(Path.of(jar).toUri().toURL());
            }
            return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        Class<?>[] types =
                Stream.of(method.getParameterTypes()).map(JavaxBridge::twin).toArray(Class<?>[]::new);
        Object[] crossed = arguments == null
                ? null
                : Stream.of(arguments).map(JavaxBridge::cross).toArray();
        try {
            return cross(twin(method.getDeclaringClass())
                    .getMethod(method.getName(), types)
                    .invoke(target, crossed));
        } catch (InvocationTargetException e) {
            throw (Throwable) cross(e.getCause());
        }
    }

    private static Object cross(Object value) {
        if (value == null) {
            return null;
        } else if (Proxy.isProxyClass(value.getClass())
                && Proxy.getInvocationHandler(value) instanceof JavaxBridge bridge) {
            return bridge.target;
        } else if (value instanceof Throwable thrown && isJms(thrown.getClass())) {
            return crossException(thrown);
        }
        Class<?>[] faces = Stream.<Class<?>>iterate(value.getClass(), Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Stream.of(type.getInterfaces()))
                .filter(face -> isJms(face) || face == Enumeration.class)
                .map(JavaxBridge::twin)
                .distinct()
                .toArray(Class<?>[]::new);
        return faces.length == 0
                ? value
                : Proxy.newProxyInstance(
                        faces[0].getClassLoader() == JAVAX ? JAVAX : JAKARTA, faces, new JavaxBridge(value));
    }

    private static Throwable crossException(Throwable thrown) {
        try {
            Throwable twin = (Throwable)
                    twin(thrown.getClass()).getConstructor(String.class).newInstance(thrown.getMessage());
            twin.addSuppressed(thrown);
            return twin;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no twin for " + thrown, e);
        }
    }

    private static boolean isJms(Class<?> type) {
        return type.getName().matches("(jakarta|javax)\\.jms\\.\\w+");
    }

    private static Class<?> twin(Class<?> type) {
        try {
            if (!isJms(type)) {
                return type;
            }
            return type.getName().startsWith("javax")
                    ? JAKARTA.loadClass("jakarta.jms." + type.getSimpleName())
                    : JAVAX.loadClass("javax.jms." + type.getSimpleName());
        } catch (ClassNotFoundException e) {
            throw new LinkageError("no twin for " + type, e);
        }
    }
}
