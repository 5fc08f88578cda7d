// Write the mappings that Spring MVC holds for a Spring Boot application.
//
//     java -cp CLASSES:JARS SpringTable.java TABLE.json com.example.Application [--property=value]
//
// The jars include spring-test. The context has a mock servlet container and lazy beans, so nothing
// listens, and the controllers need no database.

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.boot.SpringApplication;
import org.springframework.mock.web.MockServletContext;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

public class SpringTable {
    public static void main(String[] arguments) throws Exception {
        var application = new SpringApplication(Class.forName(arguments[1]));
        application.setLazyInitialization(true);
        application.setApplicationContextFactory(
                type -> new GenericWebApplicationContext(new MockServletContext()));
        var context = application.run(Arrays.copyOfRange(arguments, 2, arguments.length));
        var rows = new ArrayList<String>();
        for (var table : context.getBeansOfType(RequestMappingInfoHandlerMapping.class).values()) {
            table.getHandlerMethods().forEach((mapping, handler) -> add(rows, mapping, handler));
        }
        Files.writeString(Path.of(arguments[0]), rows.toString());
        System.exit(0);
    }

    static void add(List<String> rows, RequestMappingInfo mapping, HandlerMethod handler) {
        var source = handler.getBeanType().getProtectionDomain().getCodeSource().getLocation();
        boolean isLibrary = source.getPath().endsWith(".jar");
        var method = handler.getMethod();
        var name = method.getDeclaringClass().getSimpleName() + "." + method.getName();
        var verbs = mapping.getMethodsCondition().getMethods().stream().map(Enum::name).toList();
        for (var path : mapping.getPatternValues()) {
            for (var verb : verbs.isEmpty() ? List.of("ANY") : verbs) {
                rows.add(isLibrary ? json(verb, path, "", "library") : json(verb, path, name, ""));
            }
        }
    }

    static String json(String... fields) {
        return Arrays.stream(fields)
                .map(field -> '"' + field.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(",", "[", "]"));
    }
}
