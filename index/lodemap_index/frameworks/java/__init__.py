"""Frameworks for Java. They read Kotlin too. Lombok's members are declared in lowering."""

SIGNS = {
    "mybatis": "ibatis mybatis baomidou *[Mm]apper*.xml",
    "spring": "springframework",
    "spring_data": "springframework",
    "thymeleaf": "springframework",
}
